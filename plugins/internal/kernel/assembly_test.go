package kernel

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// avo hands out registers 16 to 31 to any kernel that runs short, and a processor with AVX-512 runs
// the result without complaint. So this reads the assembly, and does not run it.
func TestKernelsUseOnlyWhatTheirSetIsChosenFor(t *testing.T) {
	function := regexp.MustCompile(`(?s)// Requires:[^\n]*\nTEXT ·(\w+?)(AVX2|AVX512)\(SB\).*?\n\tRET\n`)
	beyond := map[string]*regexp.Regexp{
		"AVX2":   regexp.MustCompile(`Requires:.*AVX512|\b([XY](1[6-9]|[23]\d)|Z\d+|K[0-7])\b`),
		"AVX512": regexp.MustCompile(`Requires:.*AVX512(BW|CD|ER|IFMA|VBMI|VNNI|VPOPCNTDQ|BITALG)`),
	}
	files, err := filepath.Glob("*_amd64.s")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no assembly: %v", err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		kernels := function.FindAllStringSubmatch(string(source), -1)
		text := string(source)
		if len(kernels) != strings.Count(text, "\nTEXT ") || len(kernels) != strings.Count(text, "\tRET\n") {
			t.Errorf("%s: some code lies outside the %d kernels that were read", file, len(kernels))
		}
		for _, kernel := range kernels {
			if strings.HasSuffix(kernel[1], "VNNI") { // it is chosen by that flag too
				kernel[0] = strings.ReplaceAll(kernel[0], "AVX512VNNI", "")
			}
			if found := beyond[kernel[2]].FindString(kernel[0]); found != "" {
				t.Errorf("%s: %s for %s uses %s", file, kernel[1], kernel[2], found)
			}
		}
	}
}
