# The best denoiser that we have found: logistic regression on counts and walks, chosen with seed 101.
# `untested` is the protocol of Jiang et al. 2022; under `all`, the tested edges are in the graph.
# Reached, as AUROC at 1:1 and 1:9: 0.904 and 0.815 untested, 0.925 and 0.869 under all; rwr 0.886, 0.794, 0.918 and 0.850.
name: denoising-stack
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  graph: train # the stack's extractors leave a pair's own edge out, so its rows may stay in the graph
  split: {valid: 0, repeats: 10, cover: false}
methods:
  - extractor: rwr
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
    protocol.noise: ["1:1", "1:9"]
    protocol.unlabelled: [untested, all]
