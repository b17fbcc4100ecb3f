package upstream

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/linklab/linklab/registry/datasets/table"
)

const content = "a\tr\tb\n"

// download makes a file from a local server that gives some replies in turn, and then the last again.
func download(t *testing.T, replies ...http.HandlerFunc) (dir string, err error) {
	const name = "test/edges.tsv.gz"
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/example.invalid/edges.tsv" {
			t.Errorf("asked for %s", r.URL.Path)
		}
		replies[min(int(requests.Add(1)), len(replies))-1](w, r)
	}))
	defer server.Close()
	recipes[name] = copied(remote{"https://example.invalid/edges.tsv", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))})
	defer delete(recipes, name)
	dir = t.TempDir()
	d := Downloader{Mirror: server.URL, Notef: t.Logf, firstWait: time.Millisecond}
	return dir, d.Make(t.Context(), name, filepath.Join(dir, "edges.tsv.gz"))
}

func sound(w http.ResponseWriter, _ *http.Request)   { fmt.Fprint(w, content) }
func altered(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a\tr\tc\n") }
func busy(w http.ResponseWriter, _ *http.Request)    { w.WriteHeader(http.StatusBadGateway) }

func cutShort(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "100")
	fmt.Fprint(w, content[:2])
}

func TestDownloadTriesAgain(t *testing.T) {
	dir, err := download(t, busy, cutShort, altered, sound)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := (table.File{Path: filepath.Join(dir, "edges.tsv.gz")}).Start(100); string(got) != content {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for says, reply := range map[string]http.HandlerFunc{
		"checksum": altered, "unexpected EOF": cutShort, "404": http.NotFound, "4 attempt": busy,
	} {
		dir, err := download(t, reply)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), says) || len(left) > 0 {
			t.Errorf("%s: got %v, and the files %v", says, err, left)
		}
	}
}

func TestPickledArraysAreReadWithoutTheirClasses(t *testing.T) {
	// A tuple of one array of int32, with the pairs (1, 2) and (2, 1), written opcode by opcode.
	const dtype = "cnumpy\ndtype\n(Vi4\nK\x00K\x01tR(K\x03V<\ntb"
	const pickled = "\x80\x03(cnumpy.core.multiarray\n_reconstruct\n)R(K\x01(K\x02K\x02t" + dtype +
		"\x89C\x10\x01\x00\x00\x00\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00tbt."
	got, err := coraPairs(0)(t.Context(), []table.File{{Data: []byte(pickled)}})
	if string(got) != "source\ttarget\n1\t2\n" {
		t.Errorf("got %q (%v)", got, err)
	}
}
