# How much noise can denoising bear? The noise curve of Jiang et al. 2022, with and without the unlabelled edges.
# Reached AUROC, from 1:1 to 1:9: cell 0.827 to 0.688, stack 0.904 to 0.815; without the unlabelled edges, 0.613 and 0.781.
name: denoising-noise-curve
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
    protocol.noise: ["1:1", "1:3", "1:5", "1:7", "1:9"]
    protocol.unlabelled: [untested, none]
