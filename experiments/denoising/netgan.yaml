# NetGAN under the protocol of Jiang et al. 2022, with as many false unlabelled edges as true ones.
# Reached AUROC 0.759 (the paper: 0.724), which is no better than degree's 0.761.
name: denoising-netgan
dataset: cora-ml
protocol:
  task: denoise
  noise_kind: uniform
  unlabelled: untested
  split: {valid: 0, repeats: 3, cover: false}
extractor: {plugin: netgan, params: {iterations: 300}}
