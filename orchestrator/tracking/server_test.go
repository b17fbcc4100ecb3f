package tracking

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
)

// isolate keeps the user's own MLflow settings out of a test.
func isolate(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "MLFLOW_") {
			t.Setenv(name, "")
			testkit.Must(t, os.Unsetenv(name))
		}
	}
}

// startMLflow starts a real server on loopback and gives its address.
func startMLflow(t *testing.T) *url.URL {
	python := os.Getenv("LINKLAB_PYTHON")
	if python == "" {
		t.Skip("LINKLAB_PYTHON is not set")
	}
	python, err := exec.LookPath(python)
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	address := &url.URL{Scheme: "http", Host: listener.Addr().String()}
	testkit.Must(t, listener.Close())
	bin, dir := filepath.Dir(python), t.TempDir()
	server := exec.Command(filepath.Join(bin, "mlflow"), "server",
		"--host", "127.0.0.1", "--port", address.Port(), "--workers", "1",
		"--backend-store-uri", "sqlite:///"+filepath.Join(dir, "mlflow.db"),
		"--artifacts-destination", filepath.Join(dir, "artifacts"))
	server.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false")
	var output strings.Builder
	server.Dir, server.Stderr, server.SysProcAttr = dir, &output, &syscall.SysProcAttr{Setpgid: true}
	testkit.Must(t, server.Start())
	exited := make(chan struct{})
	go func() { _ = server.Wait(); close(exited) }()
	t.Cleanup(func() { _ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL); <-exited })
	c, err := newClient(address.String(), time.Minute)
	testkit.Must(t, err)
	testkit.Eventually(t, "the server answers", func() bool {
		select {
		case <-exited:
			t.Fatalf("the server exited: %s", &output)
		default:
		}
		_, err := c.experiment(context.Background(), "Default")
		return err == nil
	})
	return address
}

// gateway stands before a server, counts the calls, and can die.
type gateway struct {
	*httptest.Server
	calls atomic.Int64
	// lastCall, if set, is the call that still reaches the server, but whose answer is lost.
	lastCall atomic.Int64
	// refuse, if set, may answer a call in the server's place, and reports whether it has.
	refuse atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newGateway(t *testing.T, server *url.URL) *gateway {
	g, proxy := &gateway{}, httputil.NewSingleHostReverseProxy(server)
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuse := g.refuse.Load(); refuse != nil && (*refuse)(w, r) {
			return
		}
		call, last := g.calls.Add(1), g.lastCall.Load()
		switch {
		case last == 0 || call < last:
			proxy.ServeHTTP(w, r)
			return
		case call == last:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(http.StatusGone)
	}))
	t.Cleanup(g.Close)
	return g
}

// notes collects what a session tells the user.
type notes struct{ last atomic.Value }

func (n *notes) notef(format string, args ...any) { n.last.Store(fmt.Sprintf(format, args...)) }

func (n *notes) String() string { return fmt.Sprint(n.last.Load()) }
