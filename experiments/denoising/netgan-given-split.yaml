# NetGAN on the split of CORA-ML by CELL's authors, without noise.
# Not run.
name: denoising-netgan-given-split
dataset: cora-ml
protocol:
  split: {repeats: 3}
extractor: netgan
