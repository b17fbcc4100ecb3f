# noise-curve.yaml for NetGAN.
# Reached AUROC 0.752 at 1:1 and 0.675 at 1:9, below degree at each; 0.655 without the unlabelled edges.
name: denoising-netgan-noise-curve
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  split: {valid: 0, repeats: 1, cover: false}
extractor: {plugin: netgan, params: {iterations: 300}}
sweep:
  grid:
    protocol.noise: ["1:1", "1:3", "1:5", "1:7", "1:9"]
    protocol.unlabelled: [untested, none]
