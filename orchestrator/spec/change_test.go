package spec

import (
	"fmt"
	"strings"
	"testing"
)

const stackAndOne = `dataset: demo
methods:
  - extractor: [paths, transe]
    learner: logistic
    sweep: {grid: {learner.params.c: [2, 3], extractor.transe.params.dim: [8, 16]}}
  - extractor: node2vec
`

func TestAVariantIsTheWinnerWithOneChange(t *testing.T) {
	s := load(t, stackAndOne+`ablate:
  - extractor.transe: null
  - learner.params.c: 0.5
  - extractor.transe.params.dim: null
  - extractor.node2vec.params.q: 4`)
	var got []string
	for _, study := range s.Studies {
		variants, err := s.Ablate.Variants(study)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range variants {
			c, err := v.Vary(study.Candidates[len(study.Candidates)-1])
			if err != nil {
				t.Fatal(err)
			}
			v.Condition, v.Candidates = c.Params, []Candidate{c}
			got = append(got, outlineOf(&Spec{Studies: []Study{v.Study}}))
		}
	}
	const paths = "{max_length:3,value:log}"
	want := []string{
		"paths+transe+logistic without transe [learner.params.c:3]: " + paths + "{c:3}",
		"paths+transe+logistic with c=0.5 [extractor.transe.params.dim:16 learner.params.c:0.5]: " + paths +
			"{dim:16,lr:0.001,margin:1}{c:0.5}",
		"paths+transe+logistic with default transe.dim [learner.params.c:3]: " + paths + "{dim:64,lr:0.001,margin:1}{c:3}",
		"node2vec with node2vec.q=4 [extractor.node2vec.params.q:4]: {dim:128,q:4}",
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestMistakesOfChangesNameTheirLine(t *testing.T) {
	for spec, want := range map[string]string{
		stackAndOne + "ablate: [{learner.params.cc: 1}]":  `:7: learner.params: unknown logistic param "cc"`,
		stackAndOne + "ablate: [{learner.params.c: -1}]":  ":7: learner.params.c: must be above 0",
		stackAndOne + "ablate: [{extractor.trans: null}]": `:7: extractor.trans: unknown extractor or key "trans"`,
		stackAndOne + "ablate: [{seed: 2}]":               `:7: ablate: unknown start of a key "seed"`,
		valid + "ablate: extractors":                      ":3: ablate: no method has several extractors",
		valid + "ablate: [{extractor.params.dim: 64}]":    `:3: ablate: "with dim=64" changes no method`,
		stackAndOne + "ablate: [{learner: null}]":         `:7: ablate: paths+transe+logistic without learner: outside`,
	} {
		if _, err := tryLoad(t, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnExtractorTakesItsWeightAlong(t *testing.T) {
	s := load(t, "dataset: demo\nprotocol: {task: rank}\nextractor: [degree, transe, node2vec]\n"+
		"blend: [1, 2, 3]\nablate: extractors")
	variants, err := s.Ablate.Variants(s.Studies[0])
	if err != nil || len(variants) != 3 || fmt.Sprint(variants[1].Candidates[0].Blend) != "[1, 3]" {
		t.Errorf("the variants are %+v (%v)", variants, err)
	}
}
