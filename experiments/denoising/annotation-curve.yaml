# How many labels does denoising need? The annotation curve of Jiang et al. 2022, with and without the unlabelled edges.
# Reached AUROC, at 1:9, 1:1 and 9:1: cell 0.759, 0.827 and 0.866, stack 0.848, 0.904 and 0.933;
# without the unlabelled edges, cell 0.454, 0.613 and 0.772, stack 0.660, 0.781 and 0.882.
name: denoising-annotation-curve
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  graph: train # the stack's extractors leave a pair's own edge out, so its rows may stay in the graph
  split: {valid: 0, repeats: 10, cover: false}
methods:
  - extractor: {plugin: cell, params: {rank: 9, lr: 0.05, weight_decay: 1e-6, steps: 100}}
  - name: stack
    extractor:
      - degree
      - neighbors
      - rwr
      - {plugin: rwr, name: near, params: {restart: 0.6}}
      - {plugin: paths, params: {max_length: 4}}
      - {plugin: paths, name: dwpc, params: {max_length: 4, value: dwpc}}
    learner: {plugin: logistic, params: {c: 10}}
sweep:
  grid:
    protocol.annotation: ["1:9", "2:8", "3:7", "4:6", "1:1", "6:4", "7:3", "8:2", "9:1"]
    protocol.unlabelled: [untested, none]
