name: small
base_dir: /experiments
dataset:
  name: demo
seed: 1
protocol:
  task: classify
  relations: [treats]
  split:
    cover: true
    test: 12
    valid: 12
    repeats: 1
  graph: auto
  threshold: f1
  candidates: all
  noise_kind: degree
  baseline: true
extractor:
  plugin: paths
  params:
    max_length: 3
    min_support: 5
    patterns: compound
    value: log
learner:
  plugin: logistic
  params:
    c: 1
    penalty: l2
sweep:
  grid:
    learner.params.c: [0.1, 1]
