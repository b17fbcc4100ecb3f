package tracking

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/record"
)

// testRateLimit has a server that shuts for a second after each twelfth call, and counts who comes too soon.
func testRateLimit(t *testing.T, g *gateway, read reader) {
	var calls, opens, refused atomic.Int64
	g.refuse.Store(new(func(w http.ResponseWriter, _ *http.Request) bool {
		if time.Now().UnixNano() >= opens.Load() {
			if calls.Add(1)%12 == 0 {
				opens.Store(time.Now().Add(time.Second).UnixNano())
			}
			return false
		}
		refused.Add(1)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}))
	if outcome := syncRun(t, sample(t), g.URL); outcome.Status != Logged {
		t.Errorf("sync ends in %+v", outcome)
	}
	if most := parallelRuns * (calls.Load() / 12); refused.Load() > most {
		t.Errorf("%d calls were refused, where waiting as told leaves at most %d", refused.Load(), most)
	}
	read.wantComplete()
}

func testRefusedArtifacts(t *testing.T, g *gateway, read reader) {
	refuseWith := func(status int) {
		g.refuse.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPut {
				w.WriteHeader(status)
			}
			return r.Method == http.MethodPut
		}))
	}
	r := sample(t)
	refuseWith(http.StatusInternalServerError)
	if outcome := syncRun(t, r, g.URL); outcome.Status != Failed {
		t.Errorf("without a store for artifacts, sync ends in %+v", outcome)
	}
	read.wantComplete()
	refuseWith(http.StatusRequestEntityTooLarge)
	var told notes
	outcomes, err := Sync(t.Context(), []*record.Record{r}, Target{URI: g.URL}, told.notef)
	if err != nil || outcomes[0].Status != Logged || !strings.Contains(told.String(), "spec.yaml is not attached") {
		t.Errorf("with too large an artifact, sync ends in %+v and says %q", outcomes, told.String())
	}
}

func testExperimentByIdentifier(t *testing.T, g *gateway, read reader) {
	r := sample(t)
	r.Name = "another"
	t.Setenv(experimentIDVariable, "98765")
	if note := logRun(t, r, g.URL); !strings.Contains(note, experimentIDVariable) {
		t.Errorf("of an unknown identifier, the user is told %q", note)
	}
	id, err := read.experiment(t.Context(), t.Name())
	testkit.Must(t, err)
	t.Setenv(experimentIDVariable, id)
	logRun(t, r, g.URL)
	read.wantComplete()
}

func TestARunDoesNotWaitOutARateLimit(t *testing.T) {
	isolate(t)
	t.Setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "1")
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "50")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	if note := logRun(t, sample(t), server.URL); !strings.Contains(note, errSlow.Error()) || calls.Load() != 1 {
		t.Errorf("after %d calls the user is told %q", calls.Load(), note)
	}
}

func TestArtifactsGoWhereTheRunSays(t *testing.T) {
	c := &client{address: "https://tracking.example/team", token: "secret"}
	for location, want := range map[string]struct {
		folder      string
		credentials bool
	}{
		"mlflow-artifacts:/1/a": {"https://tracking.example/team/api/2.0/mlflow-artifacts/artifacts/1/a", true},
		"mlflow-artifacts://tracking.example:81/1": {
			"https://tracking.example:81/team/api/2.0/mlflow-artifacts/artifacts/1", true,
		},
		"mlflow-artifacts://store.example/1": {"https://store.example/team/api/2.0/mlflow-artifacts/artifacts/1", false},
		"http://tracking.example/x/1":        {"http://tracking.example/x/1", false},
	} {
		var r run
		r.Info.ArtifactURI = location
		request := &http.Request{URL: c.artifactFolder(&r), Header: http.Header{}}
		c.authorize(request)
		if request.URL.String() != want.folder || (request.Header.Get("Authorization") != "") != want.credentials {
			t.Errorf("%s gives %s with %v", location, request.URL, request.Header)
		}
	}
}

func TestTheWorkspaceAndTheStoredCredentialsAreSent(t *testing.T) {
	isolate(t)
	t.Setenv("MLFLOW_WORKSPACE", "lab")
	folder := filepath.Join(os.Getenv("HOME"), ".mlflow")
	testkit.Must(t, os.Mkdir(folder, 0o700))
	const stored = "[mlflow]\nmlflow_tracking_username = ann\nmlflow_tracking_password = 5%% #of; it\n"
	testkit.Must(t, os.WriteFile(filepath.Join(folder, "credentials"), []byte(stored), 0o600))
	sent := make(chan http.Header, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	logRun(t, sample(t), server.URL)
	header, want := <-sent, "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:5% #of; it"))
	if header.Get("Authorization") != want || header.Get("X-MLFLOW-WORKSPACE") != "lab" {
		t.Errorf("the server got %v", header)
	}
}

func TestAnAddressOfFilesNamesItsVariable(t *testing.T) {
	isolate(t)
	t.Setenv(uriVariable, "sqlite:///mlflow.db")
	note := logRun(t, sample(t), "")
	if !strings.Contains(note, uriVariable) || !strings.Contains(note, "`mlflow server") {
		t.Errorf("the user is told %q", note)
	}
}
