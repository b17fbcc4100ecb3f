# How much noise can denoising bear? The noise curve of Jiang et al. 2022, with and without the unlabelled edges.
# Not run at full size. Over 2 repeats, AUROC at 1:3, 1:5 and 1:7: cell 0.777, 0.741 and 0.721, stack 0.868, 0.848 and 0.830.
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
