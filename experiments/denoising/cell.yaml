# CELL under the protocol of Jiang et al. 2022: find held-out edges of CORA-ML among random pairs, from a noisy graph.
# Reached AUROC 0.827 at 1:1 and 0.688 at 1:9 (the paper: 0.828 and about 0.7); degree 0.759 and 0.714.
name: denoising-cell
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0, repeats: 10, cover: false}
extractor: {plugin: cell, params: {rank: 9, lr: 0.05, weight_decay: 1e-6, steps: 100}}
sweep:
  grid:
    protocol.noise: ["1:1", "1:9"]
