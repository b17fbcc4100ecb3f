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
