# The grid of NetGAN's walks in Jiang et al. 2022. Validation edges choose among them, and when to stop.
# Not run with these settings, so it has reached no figure. Each of its 25 fits takes about 25 CPU seconds.
name: denoising-netgan-grid
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0.1, repeats: 1, cover: false}
extractor: {plugin: netgan, params: {iterations: 750}}
sweep:
  select: auroc
  grid:
    extractor.params.p: [0.01, 0.1, 1, 10, 100]
    extractor.params.q: [0.01, 0.1, 1, 10, 100]
