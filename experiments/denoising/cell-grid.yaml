# The grid of CELL's params in Jiang et al. 2022. Validation edges choose among them, and when to stop.
# Reached AUROC 0.824; every repeat chose rank 9, and nine of ten a weight decay of 1e-5.
name: denoising-cell-grid
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0.1, repeats: 10, cover: false}
extractor: cell
sweep:
  select: auroc
  grid:
    extractor.params.rank: [9, 20]
    extractor.params.lr: [0.01, 0.05, 0.1]
    extractor.params.weight_decay: [1e-5, 1e-6, 1e-7]
