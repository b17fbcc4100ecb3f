name: folds
base_dir: /experiments
dataset:
  edges:
    file: /experiments/edges.tsv
seed: 1
protocol:
  task: classify
  relations: [binds]
  split:
    cover: true
    test: 0.2
    valid: 0.1
    repeats: 2
  graph: auto
  threshold: f1
  candidates: all
  noise_kind: degree
  baseline: false
extractor:
  plugin: degree
  params: {}
learner:
  plugin: logistic
  params:
    c: 1
    penalty: l2
sweep:
  grid:
    protocol.split.kind: [random, kfold, cold-head]
