package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"linklab": main, "outside-extractor": serveOutsideExtractor, "outside-learner": serveOutsideLearner,
	})
}

// TestScripts runs the end-to-end tests. Beside testscript's own, a script has these:
//
//	$REPO                        the root of this repository
//	[data], [python]             LINKLAB_DATA is set; LINKLAB_PYTHON is set, and is also $PYTHON
//	status CODE COMMAND…         runs a command that must end with this exit status
//	json FILE PATH OP VALUE…     checks a value of a JSON document: ==, !=, <, <=, >, >=, ~ VALUE TOLERANCE, or len N
//	jsonenv NAME FILE PATH       sets a variable to such a value, as JSON unless it is a text
//
// FILE may be stdout, and PATH is like results.0.metrics.auroc.mean.
func TestScripts(t *testing.T) {
	t.Parallel()
	repo, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("PYTHON", os.Getenv("LINKLAB_PYTHON"))
			if data := os.Getenv("LINKLAB_DATA"); data != "" {
				absolute, err := filepath.Abs(data)
				env.Setenv("LINKLAB_DATA", absolute)
				return err
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			variable, known := map[string]string{"data": "LINKLAB_DATA", "python": "LINKLAB_PYTHON"}[name]
			if !known {
				return false, os.ErrInvalid
			}
			return os.Getenv(variable) != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": checkStatus, "json": checkJSON, "jsonenv": setFromJSON,
		},
	})
}

func checkStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func lookUp(ts *testscript.TestScript, file, path string) any {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &value))
	for keys := strings.Split(path, "."); len(keys) > 0; {
		taken := 0
		switch parent := value.(type) {
		case []any:
			if i, err := strconv.Atoi(keys[0]); err == nil && i < len(parent) {
				value, taken = parent[i], 1
			}
		case map[string]any:
			// A key may itself hold dots, as the axes of a sweep do.
			for n := 1; n <= len(keys) && taken == 0; n++ {
				if child, ok := parent[strings.Join(keys[:n], ".")]; ok {
					value, taken = child, n
				}
			}
		}
		if taken == 0 {
			ts.Fatalf("%s has no %q in %s", file, keys[0], path)
		}
		keys = keys[taken:]
	}
	return value
}

func spell(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	data, _ := json.Marshal(value)
	return string(data)
}

func setFromJSON(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], spell(lookUp(ts, args[1], args[2])))
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	value := lookUp(ts, args[0], args[1])
	number := func(text string) float64 {
		n, err := strconv.ParseFloat(text, 64)
		ts.Check(err)
		return n
	}
	got, want := spell(value), args[3]
	holds, known := map[string]func() bool{
		"==":  func() bool { return got == want },
		"!=":  func() bool { return got != want },
		"<":   func() bool { return number(got) < number(want) },
		"<=":  func() bool { return number(got) <= number(want) },
		">":   func() bool { return number(got) > number(want) },
		">=":  func() bool { return number(got) >= number(want) },
		"~":   func() bool { return math.Abs(number(got)-number(want)) <= number(args[4]) },
		"len": func() bool { list, _ := value.([]any); return strconv.Itoa(len(list)) == want },
	}[args[2]]
	if !known || holds() == negated {
		ts.Fatalf("%s is %.500s", args[1], got)
	}
}
