# annotation-curve.yaml for NetGAN, at half its default iterations.
# Reached AUROC, at 1:9, 1:1 and 9:1: 0.786, 0.816 and 0.836; without the unlabelled edges, 0.585, 0.666 and 0.757.
# The other points have not been run.
name: denoising-netgan-annotation-curve
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  split: {valid: 0, repeats: 2, cover: false}
extractor: {plugin: netgan, params: {iterations: 750}}
sweep:
  grid:
    protocol.annotation: ["1:9", "2:8", "3:7", "4:6", "1:1", "6:4", "7:3", "8:2", "9:1"]
    protocol.unlabelled: [untested, none]
