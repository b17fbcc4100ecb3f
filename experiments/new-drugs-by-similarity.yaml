# Targets of drugs that have no known target, found through their chemical similarity to drugs that have.
name: new-drugs-by-similarity

dataset:
  name: yamanishi-gpcr
  similarities: {chemical: {neighbors: 5}}

protocol:
  split: {kind: cold-head, folds: 10}
  imbalance: {train: "1:10", test: all}

methods:
  - {extractor: kronrls}
  - {extractor: attributes}
  - {extractor: attributes, learner: logistic}
  - {extractor: rwr}
  - {extractor: paths, learner: logistic}
  - {name: paths without neighbours, extractor: paths, learner: logistic, hide: ["similar:chemical"]}
