package record

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// format2 has made-up values for all keys. Add a new key to it, and change no other.
const format2 = "testdata/format2"

func TestFormat2IsWrittenAsItWasRead(t *testing.T) {
	r, err := Open(format2)
	testkit.Must(t, err)
	wantAllSet(t, reflect.ValueOf(r), "Record")
	draft, err := Begin(t.TempDir(), r)
	testkit.Must(t, err)
	testkit.Must(t, draft.Commit())
	got, err := os.ReadFile(filepath.Join(r.Dir, File))
	testkit.Must(t, err)
	golden, err := os.ReadFile(filepath.Join(format2, File))
	testkit.Must(t, err)
	var want bytes.Buffer
	testkit.Must(t, json.Compact(&want, golden))
	if string(got) != want.String()+"\n" {
		t.Errorf("wrote\n%swant\n%s", got, &want)
	}
}

func wantAllSet(t *testing.T, v reflect.Value, path string) {
	if v.IsZero() {
		t.Errorf("%s is not set in %s", path, format2)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		wantAllSet(t, v.Elem(), path)
	case reflect.Slice, reflect.Map:
		for _, element := range v.Seq2() {
			wantAllSet(t, element, path)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				wantAllSet(t, value, path+"."+field.Name)
			}
		}
	default:
	}
}
