package sdk

import (
	"encoding/json"
	"fmt"
)

// Event is one report of a running call: progress, a line of log, a point of a curve, params, or a checkpoint.
type Event struct {
	Done, Total int64
	Log         string
	Point       *Point
	// Params is the JSON object that [Reporter.Params] makes.
	Params string
	// Checkpoint is for the SDK's use: it names the folder of a checkpoint that is complete.
	Checkpoint string
	// Output is for linklab's use: it is text that the plugin's process has printed.
	Output string
}

// Point is a value of a learning curve, such as the loss after an epoch.
type Point struct {
	Name  string
	Step  int64
	Value float64
}

// Reporter sends events to the user. The nil Reporter drops them.
type Reporter func(Event)

// Progress says how much of the call is done.
func (r Reporter) Progress(done, total int) { r.send(Event{Done: int64(done), Total: int64(total)}) }

// Logf tells the user something that the result should be read with. The run record keeps it.
func (r Reporter) Logf(format string, args ...any) { r.send(Event{Log: fmt.Sprintf(format, args...)}) }

// Metric adds a point to the learning curve name.
func (r Reporter) Metric(name string, step int, value float64) {
	r.send(Event{Point: &Point{Name: name, Step: int64(step), Value: value}})
}

// Params gives the values that a fit chose for some params, such as a number of epochs that follows from the graph.
// The methods paragraph of a report cites them in place of the spec's. A value that is not JSON data is a bug.
func (r Reporter) Params(values map[string]any) {
	object, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	r.send(Event{Params: string(object)})
}

// Unused names params that had no effect on a fit, if a condition holds. A report leaves them out.
func (r Reporter) Unused(holds bool, names ...string) {
	for _, name := range names {
		if holds {
			r.Params(map[string]any{name: nil})
		}
	}
}

func (r Reporter) send(e Event) {
	if r != nil {
		r(e)
	}
}

// part reports for one of several models: its progress is a share of the whole, and its curves are its own.
func (r Reporter) part(model, models int) Reporter {
	if models == 1 {
		return r
	}
	const steps = 1000
	return func(e Event) {
		if e.Total > 0 {
			e.Done, e.Total = int64(model)*steps+e.Done*steps/e.Total, int64(models)*steps
		}
		if e.Point != nil {
			e.Point = &Point{fmt.Sprintf("%s.model%d", e.Point.Name, model), e.Point.Step, e.Point.Value}
		}
		r.send(e)
	}
}
