# covid.yaml as Jiang et al. 2022 have it: with their params, and a disease's edges labelled Unknown counted as false.
# Not run.
name: denoising-covid-unknown-false
dataset:
  name: covid-cooccurrence
  columns: {label: authors_test_label}
protocol:
  task: denoise
  annotation: "1:9" # these methods need no labels, so nearly all are tested
  split: {valid: 0, repeats: 1}
methods:
  - extractor: {plugin: cell, params: {rank: 20, lr: 0.05, weight_decay: 1e-6, steps: 150}}
  - extractor: rwr
