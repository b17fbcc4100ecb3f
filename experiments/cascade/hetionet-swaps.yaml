# The cascade of Liang et al. (2019) with one of its two parts swapped, on the graph of hetionet.yaml.
# Reaches the accuracy 0.863 to 0.877 and hits@10 0.338 to 0.373; docs/papers.md has the table.
name: cascade-swaps
dataset:
  name: hetionet
  relations: [CbG, CdG, CuG, CtD, CpD, CrC, DaG, DdG, DuG, DrD, DpS, PCiC]
  node_types: [Compound, Disease, Gene, Symptom, Pharmacologic Class]
protocol:
  split: {test: 1000, valid: 1000, repeats: 1}
  negatives: corrupt
  threshold: accuracy
  graph: train
methods:
  - {name: cascade, extractor: [&graph {plugin: node2vec, params: {walks: 3, length: 80, window: 10}}, &semantic {plugin: transparse, params: {dim: 100}}], learner: cascade}
  - {name: with transe, extractor: [*graph, {plugin: transe, params: {dim: 100}}], learner: cascade}
  - {name: with transh, extractor: [*graph, {plugin: transh, params: {dim: 100}}], learner: cascade}
  - {name: with transr, extractor: [*graph, {plugin: transr, params: {dim: 100}}], learner: cascade}
  - {name: with line, extractor: [line, *semantic], learner: cascade}
  - {name: with sdne, extractor: [sdne, *semantic], learner: cascade}
sweep:
  grid:
    protocol.task: [classify, rank]
