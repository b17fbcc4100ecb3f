# Which methods should `init` propose for `task: classify`? docs/comparing.md has the validation figures.
name: init-classify
protocol: {baseline: false}
datasets:
  demo: {dataset: demo, protocol: {relations: [treats], split: {repeats: 2}}}
  yamanishi-gpcr: {dataset: yamanishi-gpcr, protocol: {split: {repeats: 3}}}
  cora-ml: {dataset: cora-ml, protocol: {split: {repeats: 1}}}
  grail-fb15k-237-v1: {dataset: grail-fb15k-237-v1, protocol: {negatives: any, split: {repeats: 1}}}
  grail-wn18rr-v1: {dataset: grail-wn18rr-v1, protocol: {split: {repeats: 1}}}
methods:
  - {extractor: paths, learner: logistic}
  - {extractor: rwr}
  - {extractor: rules}
  - {extractor: pathnet}
  - {name: combined, extractor: [paths, degree, neighbors, rwr], learner: forest}
  - {name: combined-rules, extractor: [paths, degree, neighbors, rwr, rules], learner: forest}
