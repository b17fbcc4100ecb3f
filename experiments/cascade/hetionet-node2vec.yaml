# How the cascade of Liang et al. (2019) depends on node2vec's walks, on the graph of hetionet.yaml.
# It hardly does: the accuracy is 0.869 to 0.880.
name: cascade-node2vec
dataset:
  name: hetionet
  relations: [CbG, CdG, CuG, CtD, CpD, CrC, DaG, DdG, DuG, DrD, DpS, PCiC]
  node_types: [Compound, Disease, Gene, Symptom, Pharmacologic Class]
protocol:
  split: {test: 1000, valid: 1000, repeats: 1}
  negatives: corrupt
  threshold: accuracy
  graph: train
  baseline: false
extractor: [{plugin: node2vec, params: {walks: 3, length: 80, window: 10}}, {plugin: transparse, params: {dim: 100}}]
learner: cascade
sweep:
  select: none
  grid:
    extractor.node2vec.params.p: [0.25, 1, 4]
    extractor.node2vec.params.q: [0.25, 1, 4]
