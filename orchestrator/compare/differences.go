package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

// runsLine names the runs of some entries, each with the protocol keys on which they do not all agree.
// It is empty for a single run.
func runsLine(entries []*Entry) string {
	byRun := map[int][]*Entry{}
	for _, e := range entries {
		byRun[e.runNumber] = append(byRun[e.runNumber], e)
	}
	if len(byRun) < 2 {
		return ""
	}
	numbers := slices.Sorted(maps.Keys(byRun))
	var settings []map[string]string
	for _, number := range numbers {
		settings = append(settings, protocolKeys(byRun[number]))
	}
	var runs []string
	for i, number := range numbers {
		var differing []string
		for _, key := range slices.Sorted(maps.Keys(settings[i])) {
			value := settings[i][key]
			if slices.ContainsFunc(settings, func(other map[string]string) bool { return other[key] != value }) {
				differing = append(differing, key+": "+value)
			}
		}
		e := byRun[number][0]
		run := strings.TrimPrefix(e.Label, e.Method+" ") + " " + cmp.Or(e.Record.Name, e.Record.Run)
		if len(differing) > 0 {
			run += " (" + strings.Join(differing, ", ") + ")"
		}
		runs = append(runs, run)
	}
	return "Runs: " + strings.Join(runs, "; ") + "."
}

// protocolKeys gives the protocol and the seed of one run's entries, by dotted keys. Where the meaning of a value
// depends on the record's format, it gives the meaning. A key that the entries sweep is left out.
func protocolKeys(entries []*Entry) map[string]string {
	keys := entries[0].protocolKeys()
	for _, e := range entries[1:] {
		own := e.protocolKeys()
		maps.DeleteFunc(keys, func(key, value string) bool { return own[key] != value })
	}
	r := entries[0].Record
	if _, same := keys["graph"]; same {
		keys["graph"] = string(graphMode(entries))
	}
	if slices.ContainsFunc(r.Results, func(result record.Result) bool { return result.Baseline }) {
		keys["baseline"] = "model of degrees"
		if r.Format == 1 {
			keys["baseline"] = "product of degrees"
		}
	}
	if r.Format == 1 {
		keys["record format"] = "1" // some rules of its protocol have no key
	}
	return keys
}

func (e *Entry) protocolKeys() map[string]string {
	keys := map[string]string{"seed": Value(e.Seed)}
	var flatten func(key string, value any)
	flatten = func(key string, value any) {
		object, isObject := value.(map[string]any)
		if !isObject {
			keys[strings.TrimPrefix(key, ".")] = Value(value)
		}
		for name, part := range object {
			flatten(key+"."+name, part)
		}
	}
	config := e.Protocol
	config.Split.Repeats = config.Repeats()
	config.Split.Skipped = nil // no key of a spec
	flatten("", valueAt(config, nil))
	return keys
}

// graphMode is the mode that was in force for the entries with a learner or, without one, for the others.
func graphMode(entries []*Entry) protocol.GraphMode {
	mode := entries[0].Protocol.Graph
	for _, e := range scored(entries) {
		if e.Baseline {
			continue
		}
		mode = e.Repeats[0].Audit.Graph
		if e.Learner != nil {
			break
		}
	}
	return mode
}
