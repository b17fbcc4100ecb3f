# How many labels does denoising need? The annotation curve of Jiang et al. 2022, with and without the unlabelled edges.
# Not run at full size. Over 2 repeats, AUROC at 1:9, 1:1 and 9:1: cell 0.756, 0.821 and 0.869, stack 0.849, 0.897 and 0.923;
# without the unlabelled edges, cell 0.450, 0.599 and 0.782, stack 0.654, 0.775 and 0.889.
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
