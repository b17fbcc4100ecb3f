package record

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// Git is the state of the repository that holds the spec's folder.
type Git struct {
	Commit string `json:"commit"`
	// Modified says that tracked files differed from the commit.
	Modified bool `json:"modified"`
}

// GitOf is nil if there is no git, or if dir is in no repository with a commit.
func GitOf(ctx context.Context, dir string) *Git {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, err := exec.CommandContext(ctx, "git", "-C", dir, "--no-optional-locks", "-c", "core.fsmonitor=false",
		"status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no").Output()
	if err != nil {
		return nil
	}
	var git Git
	for line := range strings.Lines(string(status)) {
		if commit, ok := strings.CutPrefix(line, "# branch.oid "); ok {
			git.Commit = strings.TrimSpace(commit)
		}
		git.Modified = git.Modified || !strings.HasPrefix(line, "#")
	}
	if git.Commit == "(initial)" {
		return nil
	}
	return &git
}
