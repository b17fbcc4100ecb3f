package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets/readers"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/predict"
)

// questionOptions are the flags that predict and explain share.
type questionOptions struct {
	targetOptions
	head, tail, relation, out string
	top                       int
	ratio, graph              string
	trust                     bool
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
	flags.StringVar(&o.ratio, "ratio", "", "give probabilities at this ratio of true to false pairs, such as `1:10`")
	flags.StringVar(&o.graph, "graph", "", "with a saved model: score the graph in this `FILE` in place of its own")
	flags.BoolVar(&o.trust, "trust", false, "let a saved model run its commands and load its pickles")
}

func (o *questionOptions) limit() int {
	if o.top == 0 {
		return math.MaxInt
	}
	return o.top
}

// question is a predict or an explain whose names are resolved.
type question struct {
	predict.Target
	options    *questionOptions
	relations  []int32
	head, tail *int32

	app *app
	// predictor gives the model, and trains it if need be.
	predictor func(context.Context) (*predict.Predictor, error)
	// source is where the graph was read from, unless it came with a saved model.
	source *readers.Source
	// read lists the files that no output may replace, and quiet ends the progress display.
	read  []string
	quiet func()
}

// ask resolves all that the flags name before any model is needed.
func (a *app) ask(cmd *cobra.Command, name string, options *questionOptions, answer func(context.Context, *question) error) error {
	options.topGiven = cmd.Flags().Changed("top")
	if err := options.check(name); err != nil {
		return err
	}
	ctx := cmd.Context()
	resolved := func(q *question) error {
		q.options, q.app = options, a
		if err := q.resolve(); err != nil {
			return err
		}
		return answer(ctx, q)
	}
	if namesModel(name) {
		return a.withSaved(ctx, name, options, resolved)
	}
	return a.withLab(options.labOptions, func(s *session) error {
		t, err := a.openTarget(ctx, s, name)
		if err != nil {
			return err
		}
		studies, err := t.Narrow(options.method)
		if err != nil {
			return err
		}
		train := func(ctx context.Context) (*predict.Predictor, error) {
			p, _, err := t.final(ctx, studies)
			if err == nil && t.Past != nil && finalNote(p) != "" {
				t.Notef("%s", finalNote(p))
			}
			return p, err
		}
		return resolved(&question{
			Target: t.subject(studies[0]), predictor: train, source: &studies[0].Dataset, read: t.inputs(), quiet: s.display.Close,
		})
	})
}

func (o *questionOptions) check(name string) error {
	switch saved := namesModel(name); {
	case o.top < 0:
		return problem.New("--top is a number of rows, not %d", o.top)
	case !saved && o.graph != "":
		return problem.New("--graph is for a saved model; make one with `linklab export %s model --out model.zip`", name)
	case saved && o.method != "":
		return problem.New("a saved model has one method; remove --method")
	case saved && o.graph == "" && o.sets != nil:
		return problem.New("a saved model has no spec to change; --set says how to read --graph")
	case o.ratio == "":
		return nil
	}
	if _, err := protocol.Ratio(o.ratio).Odds(); err != nil {
		return problem.New("--ratio: %v", err)
	}
	return nil
}

// ready gives the model, with its probabilities at the ratio that was asked for.
func (q *question) ready(ctx context.Context) (*predict.Predictor, error) {
	p, err := q.predictor(ctx)
	if err != nil || q.options.ratio == "" {
		return p, err
	}
	odds, err := protocol.Ratio(q.options.ratio).Odds()
	for _, relation := range p.Targets() {
		if p.Ratio(relation) == 0 {
			return nil, problem.New("--ratio needs probabilities, and %s has no rows to be calibrated on", p.Name)
		}
		p.SetRatio(relation, odds)
	}
	return p, err
}

// finalNote keeps a run's figures apart from the model that answers.
func finalNote(p *predict.Predictor) string {
	if p.Protocol.Task == protocol.Denoise {
		return ""
	}
	return "This is a new fit of " + p.Name + ", with the settings that the run chose, on all known links."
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
	q.relations = q.Targets()
	if q.options.relation != "" {
		relation, err := q.Relation(q.options.relation)
		if err != nil {
			return err
		}
		q.relations = []int32{relation}
	}
	if q.head, err = q.entity(q.options.head, false); err != nil {
		return err
	}
	q.tail, err = q.entity(q.options.tail, true)
	return err
}

func (q *question) inputs() []string { return slices.Concat(q.read, q.options.otherInputs) }

func (q *question) entity(name string, asTail bool) (*int32, error) {
	if name == "" {
		return nil, nil
	}
	node, err := q.Find(name, func(node int32) bool { return q.Fits(node, q.relations, asTail) })
	return &node, err
}

// answer writes the result to --out or else to standard output, and then the notes that go with it.
// Under --json standard output has the document in either case.
func (q *question) answer(document any, file listing, notes []string, plain func(io.Writer) error) error {
	q.quiet()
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

func novelty(known bool, restatedBy []string) string {
	switch {
	case known:
		return "known"
	case restatedBy != nil:
		return "restated by " + strings.Join(restatedBy, ", ")
	}
	return "new"
}

// ratioNote says at which class ratio the probabilities of the question's relations hold.
func (q *question) ratioNote(p *predict.Predictor, relations ...int32) string {
	least, most := math.Inf(1), 0.0
	for _, relation := range relations {
		least, most = min(least, p.Ratio(relation)), max(most, p.Ratio(relation))
	}
	note := fmt.Sprintf("Probabilities hold at a ratio of 1 true pair to %s false", roundedRatio(least))
	switch {
	case least == 0:
		return "Probabilities are not calibrated on validation rows, so the class ratio at which they hold is not known."
	case most >= 1.05*least:
		note = fmt.Sprintf("Probabilities hold at ratios of 1 true pair to between %s and %s false, by relation",
			roundedRatio(least), roundedRatio(most))
	}
	if q.options.ratio == "" && p.Protocol.Task != protocol.Denoise {
		note += ": that of the pairs that are not known, if a fifth of the true links are among them"
	}
	return note + "."
}

func roundedRatio(ratio float64) string {
	if ratio < 100 {
		return fmt.Sprintf("%.3g", ratio)
	}
	return humanize.Comma(int64(math.Round(ratio)))
}
