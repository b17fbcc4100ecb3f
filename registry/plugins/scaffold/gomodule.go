package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

const sdkModule = "github.com/linklab/linklab"

// sdkFiles are the SDK and the packages that it imports. The binary embeds them.
var sdkFiles = []string{
	"LICENSE", "plugins/sdk", "plugins/internal/kernel", "plugins/internal/parallel", "internal/huge", "internal/number",
}

// sdkNeeds lists the modules from which the Go SDK imports, directly or not.
var sdkNeeds = []string{
	"github.com/bahlo/generic-list-go",
	"github.com/buger/jsonparser",
	"github.com/edsrzf/mmap-go",
	"github.com/fatih/color",
	"github.com/golang/protobuf",
	"github.com/hashicorp/go-hclog",
	"github.com/hashicorp/go-plugin",
	"github.com/hashicorp/yamux",
	"github.com/invopop/jsonschema",
	"github.com/mattn/go-colorable",
	"github.com/mattn/go-isatty",
	"github.com/oklog/run",
	"github.com/pb33f/ordered-map/v2",
	"github.com/tphakala/simd",
	"go.yaml.in/yaml/v4",
	"golang.org/x/net",
	"golang.org/x/sys",
	"golang.org/x/text",
	"google.golang.org/genproto/googleapis/rpc",
	"google.golang.org/grpc",
	"google.golang.org/protobuf",
}

// addGoSDK adds the SDK as a module in sdk/, and the plugin's own module, at the versions that built this binary.
func (f files) addGoSDK(sources fs.FS, name string) error {
	mod, modErr := fs.ReadFile(sources, "go.mod")
	sum, sumErr := fs.ReadFile(sources, "go.sum")
	err := errors.Join(modErr, sumErr)
	for _, name := range sdkFiles {
		err = errors.Join(err, f.copy(sources, name, "sdk/"+name))
	}
	if err != nil {
		return err
	}
	var requirements, sums strings.Builder
	for _, fields := range linesOf(mod, sdkNeeds...) {
		fmt.Fprintf(&requirements, "\t%s %s // indirect\n", fields[0], fields[1])
	}
	for _, fields := range linesOf(sum, sdkNeeds...) {
		fmt.Fprintln(&sums, strings.Join(fields, " "))
	}
	body := fmt.Sprintf("go %s\n\nrequire (\n%s)\n", linesOf(mod, "go")[0][1], &requirements)
	f["sdk/go.mod"] = fmt.Appendf(nil, "module %s\n\n%s", sdkModule, body)
	f["go.mod"] = fmt.Appendf(nil, "module linklab-plugin-%s\n\n%s\nrequire %s v0.0.0\n\nreplace %[3]s => ./sdk\n",
		name, body, sdkModule)
	f["go.sum"] = []byte(sums.String())
	return nil
}

// linesOf gives the fields of the lines that start with one of some words and go on.
func linesOf(file []byte, words ...string) (lines [][]string) {
	for line := range strings.Lines(string(file)) {
		if fields := strings.Fields(line); len(fields) > 1 && slices.Contains(words, fields[0]) {
			lines = append(lines, fields)
		}
	}
	return lines
}
