# covid.yaml as Jiang et al. 2022 have it: with their params, and a disease's edges labelled Unknown counted as false.
# Reached AUROC 0.594 with cell (95% interval 0.53 to 0.66): 0.621 on gene-disease edges (the paper: 0.693) and 0.716 on
# chemical-disease edges (0.701). rwr reached 0.548, rules 0.534, pathnet 0.490 and degree 0.584.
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
  - extractor: rules
  - extractor: {plugin: pathnet, params: {epochs: 0.03}} # 17,000 queries
