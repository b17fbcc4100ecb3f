package scaffold

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// This also keeps the SDK light: a new dependency has to be listed.
func TestTheSDKNeedsJustTheListedModules(t *testing.T) {
	modules, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}",
		sdkModule+"/plugins/sdk/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sdkNeeds, slices.Compact(slices.Sorted(strings.FieldsSeq(string(modules))))); diff != "" {
		t.Error(diff)
	}
}

func TestTheCopyOfTheSDKHasAllItsPackages(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", sdkModule+"/plugins/sdk/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(packages)) {
		dir, isOurs := strings.CutPrefix(name, sdkModule+"/")
		if isOurs && !slices.ContainsFunc(sdkFiles, func(copied string) bool { return strings.HasPrefix(dir, copied) }) {
			t.Errorf("the SDK imports %s, which a new plugin does not get", dir)
		}
	}
}
