# Liang et al. (2019) with their own settings, on their own graph, which you download from
# https://github.com/lxm36/Cascade-Embedding. Put its triples beside this spec as train.txt and test.txt, with
# `head tail relation` on each line, and its relation2id.txt with them.
# We lack the training graph, so this spec has reached no figure. The paper's cascade has the accuracy 0.930 and
# hits@10 0.326, as means over the relations.
name: cascade-chem2bio2rdf
dataset: {train: train.txt, test: test.txt, format: openke}
protocol:
  split: {valid: 5000}
  graph: train
  negatives: corrupt
  threshold: accuracy
methods:
  - extractor:
      plugin: transe
      params: &paper {dim: 100, loss: margin, norm: 1, sampler: uniform, negatives: 1, optimizer: sgd, lr: 0.001, decay: false, epochs: 1000, margin: 1}
  - {extractor: {plugin: transh, params: *paper}}
  - {extractor: {plugin: transr, params: *paper}}
  - {extractor: &semantic {plugin: transparse, params: {<<: *paper, margin: 1.5}}}
  - {extractor: &graph {plugin: node2vec, params: {walks: 3, length: 80, window: 10}}}
  - {name: s, extractor: *semantic, learner: logistic}
  - {name: g, extractor: *graph, learner: logistic}
  - {name: sg, extractor: [*semantic, *graph], learner: logistic}
  - {name: cascade, extractor: [*graph, *semantic], learner: cascade}
  # Not in the paper.
  - {extractor: pathnet}
  - {extractor: rules}
sweep:
  grid:
    protocol.task: [classify, rank]
