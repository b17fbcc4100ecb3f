package kge

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// scene is a model with random weights, on a small graph whose first relation is symmetric.
func scene(t *testing.T, plugin sdk.Plugin, changes string) (*model, *settings, []queryGroup) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 14, Edges: 40, Relations: 2, Symmetric: 1, Types: 2})
	method := sdktest.Params(t, plugin, changes).(interface {
		settings(sdk.Size) *settings
		base() *extractor
	})
	s := method.settings(sdk.Size{Nodes: g.NumNodes(), Edges: g.Edges.Len()})
	m := newModel(method.base().architecture, s.layout, g.Relations)
	r := parallel.Stream(2)
	for table, shape := range m.shapes(s.layout, g.NumNodes(), len(g.Relations)) {
		m.tables[table] = sdk.NewMatrix(shape[0], shape[1])
		r.FillUniform(m.tables[table].Data, 0.8)
	}
	return m, s, queryGroupsOf(m, g)
}

func (e *extractor) base() *extractor { return e }

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, plugin := range models {
		for _, changes := range []string{
			`"penalty": "n3"`,
			`"penalty": "l2", "norm": 1, "reciprocal": true`,
			`"sampler": "typed", "reciprocal": true`,
			`"loss": "margin", "norm": 1, "margin": 3`,
			`"loss": "margin", "sampler": "shared"`,
			`"loss": "logistic", "sampler": "bernoulli", "margin": 2`,
			// The weights of this loss count as constants, which they are at a temperature of 0.
			`"loss": "self-adversarial", "sampler": "shared", "temperature": 1e-6`,
			`"relation_weight": 0.7, "reciprocal": true`,
		} {
			if _, err := plugin.Params("{" + changes + "}"); err != nil &&
				plugin.Name != "complex" && plugin.Name != "distmult" {
				continue
			}
			t.Run(plugin.Name+" "+changes, func(t *testing.T) {
				m, s, groups := scene(t, plugin, `{"dim": 3, "negatives": 3, "penalty_weight": 0.2, `+changes+`}`)
				for i := range groups {
					if l := &groups[i]; len(l.examples) > 0 {
						r := parallel.Stream(3)
						checkGradient(t, newPass(m, s), l.queryType,
							(&sampler{settings: s, numNodes: 14}).draw(&r, l, l.examples[:4], true))
					}
				}
			})
		}
	}
}

func checkGradient(t *testing.T, p *pass, q queryType, s *sample) {
	var g, applied gradient
	p.run(&g, q, s)
	for table, weights := range p.tables {
		analytic := sdk.NewMatrix(weights.Rows, weights.Cols)
		for position, row := range g.tables[table].rows {
			for k, value := range g.tables[table].values.Row(position) {
				analytic.Row(int(row))[k] += value
			}
		}
		for i, weight := range slices.Clone(weights.Data) {
			const step = 2e-3
			slope := func(by float32) float64 {
				weights.Data[i] = weight + by
				p.run(&applied, q, s)
				weights.Data[i] = weight
				return (applied.loss - g.loss) / float64(by)
			}
			// At a kink the slopes on the two sides differ, and the gradient lies between them.
			left, right := slope(-step), slope(step)
			got := float64(analytic.Data[i])
			if math.Abs(got-(left+right)/2) > math.Abs(left-right)/2+5e-3*(1+math.Abs(got)) {
				t.Fatalf("%v, %s[%d]: gradient %v, slopes %v and %v", q, tableNames[table], i, got, left, right)
			}
		}
	}
}

func TestLossesFollowTheirFormulas(t *testing.T) {
	const a, b, positive, margin, temperature = 0.5, -2.0, 0.25, 1.5, 0.7
	softplus := func(x float64) float64 { return math.Log1p(math.Exp(x)) }
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	logistic := func(share float64) []float64 {
		return []float64{
			softplus(-positive-margin) + share*softplus(a+margin) + (1-share)*softplus(b+margin),
			share * sigmoid(a+margin), 0, (1 - share) * sigmoid(b+margin), -sigmoid(-positive - margin),
		}
	}
	sum := math.Exp(a) + math.Exp(b) + math.Exp(positive)
	for kind, want := range map[string][]float64{
		softmaxLoss: {
			math.Log(sum) - positive, math.Exp(a) / sum, 0, math.Exp(b) / sum, math.Exp(positive)/sum - 1,
		},
		marginLoss:      {(margin - positive + a) / 2, 0.5, 0, 0, -0.5},
		logisticLoss:    logistic(0.5),
		adversarialLoss: logistic(sigmoid(temperature * (a - b))),
	} {
		scores := []float32{a, excluded, b, positive}
		got := []float32{(&loss{kind: kind, margin: margin, temperature: temperature}).apply(scores)}
		got = append(got, scores...)
		if !slices.EqualFunc(got, want, func(x float32, y float64) bool { return math.Abs(float64(x)-y) < 1e-5 }) {
			t.Errorf("%s: loss and gradients %v, want %v", kind, got, want)
		}
	}
}

func TestNegativesAreNoKnownAnswers(t *testing.T) {
	for _, name := range []string{sharedSampler, uniformSampler, typedSampler} {
		_, s, groups := scene(t, TransE, fmt.Sprintf(`{"loss": "margin", "negatives": 5, "sampler": %q}`, name))
		l, r := &groups[queryType{1, head}.index()], parallel.Stream(1)
		sample := (&sampler{settings: s, numNodes: 14}).draw(&r, l, l.examples, false)
		for i, e := range l.examples {
			positions := slices.Clone(sample.ownOf(i)[:sample.ownEach-1])
			for column := range int32(sample.shared) {
				if !slices.Contains(sample.masked, [2]int32{int32(i), column}) {
					positions = append(positions, int32(len(l.examples))+column)
				}
			}
			positions = slices.DeleteFunc(positions, func(position int32) bool { return position == none })
			if len(positions) < 5 {
				t.Errorf("%s: %d negatives", name, len(positions))
			}
			for _, position := range positions {
				node := sample.nodes[position]
				if contains(l.answersTo(e.anchor), node) || name == typedSampler && !contains(l.typed, node) {
					t.Errorf("%s: node %d is a negative of %v", name, node, e)
				}
			}
		}
	}
}

func TestSharedNegativesStandForAllNodes(t *testing.T) {
	const nodes, draws = 2000, 200
	g := sdktest.Random(1, sdktest.Shape{Nodes: nodes, Edges: 300, Types: 3})
	l := &queryGroupsOf(&model{relations: g.Relations}, g)[1]
	s := &sampler{settings: &settings{sampler: sharedSampler, negatives: 64}, numNodes: nodes}
	r := parallel.Stream(1)
	total := 0.0
	for range draws {
		parallel.Shuffle(&r, l.examples)
		for _, bias := range s.draw(&r, l, l.examples[:32], false).bias {
			total += math.Exp(float64(bias))
		}
	}
	if math.Abs(total/draws/nodes-1) > 0.05 {
		t.Errorf("the negatives stand for %.0f nodes of %d", total/draws, nodes)
	}
}

func TestBernoulliReplacesTheSideWithFewerNodes(t *testing.T) {
	g := sdktest.Graph("a r x\n a r y\n a r z")
	tr := &trainer{model: &model{relations: g.Relations}, settings: &settings{sampler: bernoulliSampler}}
	tr.groups = queryGroupsOf(tr.model, g)
	// Three tails for each head and one head for each tail: 3/(3 + 1).
	heads, tails := tr.epochShare(&tr.groups[head]), tr.epochShare(&tr.groups[tail])
	if heads != 0.75 || tails != 0.25 {
		t.Errorf("heads are replaced in %v of the edges and tails in %v", heads, tails)
	}
}
