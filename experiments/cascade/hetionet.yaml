# The main table of Liang et al. (2019), on 12 drug, gene and disease relations of Hetionet: triple classification
# and entity ranking. `graph: train` is the paper's way, in which the embeddings have seen the learner's rows.
# Reaches, for the cascade under `train` and `auto`: accuracy 0.877 and 0.882, hits@10 0.367 and 0.307. It does not win:
# TranSparse alone has 0.882 and 0.380, and rules 0.896 and 0.432. docs/papers.md has the table.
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
  # Not in the paper.
  - {extractor: {plugin: pathnet, params: {epochs: 0.15}}}
  - {extractor: rules}
sweep:
  grid:
    protocol.task: [classify, rank]
    protocol.graph: [train, auto]
