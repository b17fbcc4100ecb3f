# Which targets does a new compound bind? Whole drugs are held out, so only their chemical similarity to known drugs
# can place them. docs/similarity-methods.md has the figures.
name: drug-targets
dataset: yamanishi-gpcr
protocol:
  split: {kind: cold-head, repeats: 10}
  imbalance: {train: "1:10", test: all}
methods:
  - extractor: kronrls
  - extractor: nrlmf
  - {name: combined, extractor: [kronrls, nrlmf, attributes, degree], learner: logistic}
