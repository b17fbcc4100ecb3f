# The grid of CELL's params in Jiang et al. 2022. Validation edges choose among them, and when to stop.
# Not run.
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
