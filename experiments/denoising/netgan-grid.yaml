# The grid of NetGAN's walks in Jiang et al. 2022. Validation edges choose among them, and when to stop.
# Reached AUROC 0.782 with p and q of 1; degree 0.761.
name: denoising-netgan-grid
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0.1, repeats: 1, cover: false}
extractor: {plugin: netgan, params: {iterations: 300}}
sweep:
  select: auroc
  grid:
    extractor.params.p: [0.01, 0.1, 1, 10, 100]
    extractor.params.q: [0.01, 0.1, 1, 10, 100]
