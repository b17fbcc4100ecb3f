# annotation-curve.yaml for NetGAN.
# Reached AUROC 0.752 at 1:9 and 0.799 at 9:1; without the unlabelled edges, 0.634 and 0.709.
name: denoising-netgan-annotation-curve
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  split: {valid: 0, repeats: 1, cover: false}
extractor: {plugin: netgan, params: {iterations: 300}}
sweep:
  grid:
    protocol.annotation: ["1:9", "2:8", "3:7", "4:6", "1:1", "6:4", "7:3", "8:2", "9:1"]
    protocol.unlabelled: [untested, none]
