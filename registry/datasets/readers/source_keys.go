package readers

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
)

// keyed tells each file its dotted key, before lists are expanded and sorted.
func (s Source) keyed() Source {
	return s.mapLists(func(role string, list Inputs) Inputs {
		for i := range list {
			list[i].Key = role
			if len(list) > 1 {
				list[i].Key = fmt.Sprint(role, ".", i)
			}
		}
		return list
	})
}

// With applies settings such as columns.head=drug. An item of a list goes by its position from 0.
func (s Source) With(sets []string) (Source, error) {
	var keys any = s.Keys()
	for _, set := range sets {
		path, written, found := strings.Cut(strings.TrimPrefix(set, "dataset."), "=")
		var value any
		if !found || yaml.Unmarshal([]byte(written), &value) != nil {
			return s, problem.New("--set takes key=value, as in columns.head=drug, not %q", set)
		}
		var data []byte
		var err error
		keys, err = assign(keys, strings.Split(path, "."), value)
		if err == nil {
			data, err = json.Marshal(keys)
		}
		if err == nil {
			err = json.Unmarshal(data, &s)
		}
		if err != nil {
			return s, problem.New("--set %s: %s; `linklab schema` lists the keys of a dataset",
				set, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	return s, nil
}

// assign gives what holder becomes when a path below it has a value.
func assign(holder any, path []string, value any) (_ any, err error) {
	if len(path) == 0 {
		return value, nil
	}
	keys := map[string]any{}
	switch holder := holder.(type) {
	case []any:
		i, err := strconv.Atoi(path[0])
		if err != nil || i < 0 || i >= len(holder) {
			return nil, fmt.Errorf("the list has no item %q, as its %d go by position from 0", path[0], len(holder))
		}
		holder[i], err = assign(holder[i], path[1:], value)
		return holder, err
	case map[string]any:
		keys = holder
	case string:
		keys["file"] = holder
	}
	keys[path[0]], err = assign(keys[path[0]], path[1:], value)
	return keys, err
}

// Keys is a source as a spec has it.
func (s Source) Keys() (keys map[string]any) {
	data, _ := json.Marshal(s) // a source is plain data
	_ = json.Unmarshal(data, &keys)
	for key, value := range keys {
		if input, isMap := value.(map[string]any); isMap && len(input) == 1 && input["file"] != nil {
			keys[key] = input["file"]
		}
	}
	return keys
}
