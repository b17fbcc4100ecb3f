name: ring
base_dir: /experiments
dataset:
  train:
    file: /experiments/train.tsv
  valid:
    file: /experiments/valid.tsv
  test:
    file: /experiments/test.tsv
seed: 1
protocol:
  task: classify
  split:
    cover: true
    test: 0.2
    valid: 0.1
  graph: auto
  threshold: f1
  candidates: all
  noise_kind: degree
  baseline: false
extractor:
  plugin: neighbors
  params:
    measure: adamic-adar
sweep:
  grid:
    protocol.task: [classify, rank]
