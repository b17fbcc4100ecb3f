# The baselines of Liang et al. (2019) beside their cascade, on the graph of hetionet.yaml. The paper gives no settings.
# Reaches the accuracies 0.636, 0.775, 0.900 and 0.883, in the order below.
name: cascade-baselines
dataset:
  name: hetionet
  relations: [CbG, CdG, CuG, CtD, CpD, CrC, DaG, DdG, DuG, DrD, DpS, PCiC]
  node_types: [Compound, Disease, Gene, Symptom, Pharmacologic Class]
protocol:
  split: {test: 1000, valid: 1000, repeats: 1}
  negatives: corrupt
  threshold: accuracy
  examples: 0.1
methods:
  - {name: common neighbours, extractor: {plugin: neighbors, params: {measure: common}}}
  - {extractor: {plugin: rwr, params: {restart: 0.3}}}
  - {name: meta-path forest, extractor: {plugin: paths, params: {value: count}}, learner: forest}
  - {name: cascade, extractor: [{plugin: node2vec, params: {walks: 3, length: 80, window: 10}}, {plugin: transparse, params: {dim: 100}}], learner: cascade}
