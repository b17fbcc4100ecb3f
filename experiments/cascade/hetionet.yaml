# The main table of Liang et al. (2019), on 12 drug, gene and disease relations of Hetionet: triple classification
# and entity ranking. `graph: train` is the paper's way, in which the embeddings have seen the learner's rows.
# Reaches, for the cascade under `train` and `auto`: accuracy 0.877 and 0.883, hits@10 0.373 and 0.306. It does not win:
# TransR alone has 0.874 and 0.394, and degree the accuracy 0.885. docs/papers.md has the table.
name: cascade-hetionet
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
  - {extractor: {plugin: transe, params: {dim: 100}}}
  - {extractor: {plugin: transh, params: {dim: 100}}}
  - {extractor: {plugin: transr, params: {dim: 100}}}
  - {extractor: &semantic {plugin: transparse, params: {dim: 100}}}
  - {extractor: &graph {plugin: node2vec, params: {walks: 3, length: 80, window: 10}}}
  - {name: s, extractor: *semantic, learner: logistic}
  - {name: g, extractor: *graph, learner: logistic}
  - {name: sg, extractor: [*semantic, *graph], learner: logistic}
  - {name: cascade, extractor: [*graph, *semantic], learner: cascade}
sweep:
  grid:
    protocol.task: [classify, rank]
    protocol.graph: [train, auto]
