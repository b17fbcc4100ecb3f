package tracking

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

const stateTag = "linklab.state"

// sweep is what the entry of a result knows of its candidates.
type sweep struct {
	// searched says that each repeat has candidates of its own, so that a candidate is one trial.
	searched bool
	repeats  int
	metric   string
	byPlace  map[string]*entry
}

// addCandidates gives the entry of a result a child for each candidate that the result has so far.
func (e *entry) addCandidates(result *record.Result) {
	e.Tags["linklab.chosen"] = storedText(result.Chosen)
	e.sweep = &sweep{result.Search != nil, result.Protocol.Repeats(), result.Select, map[string]*entry{}}
	if e.sweep.searched {
		for _, t := range result.Trials {
			e.candidate(t.Repeat, t.Number).addTrial(t)
		}
		return
	}
	for number, c := range result.Candidates {
		child := e.candidate(0, number)
		child.Name = runName(compare.Setting(c.Params))
		flatten(child.Params, "", c.Params)
		child.fail(c.Error)
		if c.Error != nil {
			continue
		}
		child.addEstimates(c.Valid, "valid")
		slices.SortStableFunc(child.Series, byKey)
		if result.Error == nil {
			child.Figures["times_chosen"] = float64(timesChosen(result, number))
		}
	}
}

func timesChosen(result *record.Result, candidate int) (times int) {
	for _, repeat := range result.Repeats {
		if repeat.Candidate == candidate {
			times++
		}
	}
	return times
}

// candidate finds or adds the entry that holds one of a result's trials. Without a sweep, that is the result's own.
func (e *entry) candidate(repeat, number int) *entry {
	if e.sweep == nil {
		return e
	}
	name := fmt.Sprint("candidate ", number)
	if e.sweep.searched {
		name = fmt.Sprintf("repeat %d trial %d", repeat, number)
	}
	place := e.Place + " " + name
	if e.sweep.byPlace[place] == nil {
		child := newEntry(e, place, name, "candidate")
		maps.Copy(child.Params, e.Params)
		e.sweep.byPlace[place] = child
	}
	return e.sweep.byPlace[place]
}

// addTrial adds a trial that has ended to its candidate's entry.
func (e *entry) addTrial(t record.Trial) {
	flatten(e.Params, "", t.Params)
	e.trials = append(e.trials, t)
	if t.State == record.Failed {
		e.fail(&t.Error)
	}
	if e.parent.sweep.searched {
		e.addSearched(t)
		return
	}
	for name, value := range t.Valid {
		e.addPoint("repeats/"+key("valid", name), int64(t.Repeat), value)
		if e.ended() && e.Status != failed {
			e.addFigure(key("valid", name), e.meanOfTrials(name))
		}
	}
}

func (e *entry) addSearched(t record.Trial) {
	e.Tags[stateTag] = t.State
	e.Figures["budget"] = t.Budget
	e.seconds = map[string]float64{"seconds/trial": t.Seconds}
	if t.Won {
		e.Figures["times_chosen"] = 1
	}
	for name, value := range t.Valid {
		e.addFigure(key("valid", name), value)
	}
	for _, rung := range t.Rungs {
		percent := int64(math.Round(100 * rung.Budget))
		e.addPoint(key("rungs", e.parent.sweep.metric), percent, rung.Value)
	}
}

// ended reports whether the entry of a candidate has all its trials.
func (e *entry) ended() bool {
	return e.parent.sweep.searched || len(e.trials) == e.parent.sweep.repeats
}

// meanOfTrials adds in the order of the repeats, as the record does.
func (e *entry) meanOfTrials(metric string) metrics.Number {
	values := make([]metrics.Number, len(e.trials))
	for _, t := range e.trials {
		value, measured := t.Valid[metric]
		if !measured {
			value = metrics.Undefined()
		}
		values[t.Repeat] = value
	}
	return metrics.Mean(values)
}
