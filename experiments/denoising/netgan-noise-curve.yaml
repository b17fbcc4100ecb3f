# noise-curve.yaml for NetGAN, at half its default iterations.
# Reached AUROC 0.816, 0.763, 0.722, 0.705 and 0.696, which is below degree from 1:5 on.
# Without the unlabelled edges it has been run at 1:1 only, and reached 0.666.
name: denoising-netgan-noise-curve
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  split: {valid: 0, repeats: 2, cover: false}
extractor: {plugin: netgan, params: {iterations: 750}}
sweep:
  grid:
    protocol.noise: ["1:1", "1:3", "1:5", "1:7", "1:9"]
    protocol.unlabelled: [untested, none]
