package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/plan"
)

// questionOptions are the flags that predict and explain share.
type questionOptions struct {
	targetOptions
	head, tail, relation, out string
	top                       int
	// topGiven says that --top was typed. Otherwise a result that has a natural size is not cut.
	topGiven bool
	// otherInputs are files that the command reads beside the spec and its data.
	otherInputs []string
}

func (o *questionOptions) addFlags(cmd *cobra.Command, items string) {
	o.targetOptions.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.head, "head", "", "an entity, by identifier or by name")
	flags.StringVar(&o.tail, "tail", "", "an entity, by identifier or by name")
	flags.StringVar(&o.relation, "relation", "", "one of the target relations (default: all that fit)")
	flags.IntVar(&o.top, "top", 20, "the number of "+items+" to list; 0 lists all")
	flags.StringVar(&o.out, "out", "", "write to a `FILE`: .tsv, .csv for a spreadsheet, or .graphml for Cytoscape")
}

func (o *questionOptions) limit() int {
	if o.top == 0 {
		return math.MaxInt
	}
	return o.top
}

// question is a predict or an explain whose names are resolved.
type question struct {
	discover.Subject
	options    *questionOptions
	relations  []int32
	head, tail *int32

	app     *app
	session *session
	target  *target
	cells   []*plan.Cell
}

// ask resolves all that the flags name before any model is needed.
func (a *app) ask(cmd *cobra.Command, name string, options *questionOptions, answer func(context.Context, *question) error) error {
	if options.topGiven = cmd.Flags().Changed("top"); options.top < 0 {
		return problem.New("--top is a number of rows, not %d", options.top)
	}
	return a.withLab(options.labOptions, func(s *session) (err error) {
		q := &question{options: options, app: a, session: s}
		if q.target, err = a.openTarget(cmd.Context(), s, name); err != nil {
			return err
		}
		if q.cells, err = q.target.Narrow(options.method); err != nil {
			return err
		}
		q.Subject = discover.SubjectOf(q.target.Experiment, q.cells[0])
		if err := q.resolve(); err != nil {
			return err
		}
		return answer(cmd.Context(), q)
	})
}

func (q *question) resolve() (err error) {
	if q.options.out != "" {
		if err := q.app.checkOut(q.options.out, q.inputs()); err != nil {
			return err
		}
		if err := checkListingName(q.options.out); err != nil {
			return err
		}
	}
	if q.relations = q.Targets(); q.options.relation != "" {
		q.relations = []int32{0}
		if q.relations[0], err = q.Target(q.options.relation); err != nil {
			return err
		}
	}
	if q.head, err = q.entity(q.options.head, false); err != nil {
		return err
	}
	q.tail, err = q.entity(q.options.tail, true)
	return err
}

func (q *question) inputs() []string { return append(q.target.inputs(), q.options.otherInputs...) }

func (q *question) entity(name string, asTail bool) (*int32, error) {
	if name == "" {
		return nil, nil
	}
	node, err := q.Find(name, func(node int32) bool { return q.Fits(node, q.relations, asTail) })
	return &node, err
}

func (q *question) panel(ctx context.Context) (*discover.Panel, error) {
	return q.target.panel(ctx, q.cells)
}

// answer writes the result to --out or else to standard output, and then the notes that go with it.
// Under --json standard output has the document in either case.
func (q *question) answer(document any, file listing, notes []string, plain func(io.Writer) error) error {
	q.session.display.Close()
	if path := q.options.out; path != "" {
		if err := q.app.writeOut(path, q.inputs(), func(w io.Writer) error { return file.write(w, path) }); err != nil {
			return err
		}
		plain = func(w io.Writer) error {
			_, err := fmt.Fprintln(w, "wrote", text.Line(path))
			return err
		}
	}
	return q.app.print(document, func(w io.Writer) error {
		if err := plain(w); err != nil || len(notes) == 0 {
			return err
		}
		_, err := fmt.Fprintf(w, "\n%s\n", text.Lines(strings.Join(notes, "\n")))
		return err
	})
}

func novelty(known bool) string {
	if known {
		return "known"
	}
	return "new"
}

func ratioNote(ratio float64) string {
	if ratio == 0 {
		return "Probabilities are not calibrated on validation rows, so the class ratio at which they hold is not known."
	}
	return fmt.Sprintf("Probabilities hold where there are %.3g false pairs for each true one.", ratio)
}

// ratiosNote is ratioNote for all relations of the question. With the data's own negatives, each has its own ratio.
func (q *question) ratiosNote(panel *discover.Panel) string {
	least, most := math.Inf(1), 0.0
	for _, relation := range q.relations {
		least, most = min(least, panel.Ratio(relation)), max(most, panel.Ratio(relation))
	}
	if least == 0 || most < 1.05*least {
		return ratioNote(least)
	}
	return fmt.Sprintf("Probabilities hold at a ratio that differs by relation, from %.3g to %.3g false pairs for each true one.", least, most)
}
