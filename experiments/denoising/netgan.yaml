# NetGAN under the protocol of Jiang et al. 2022, at half its default iterations.
# Reached AUROC 0.816 at 1:1 and 0.696 at 1:9 (the paper: 0.724 and about 0.62); degree 0.760 and 0.719.
name: denoising-netgan
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0, repeats: 2, cover: false}
extractor: {plugin: netgan, params: {iterations: 750}}
sweep:
  grid:
    protocol.noise: ["1:1", "1:9"]
