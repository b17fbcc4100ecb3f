# NetGAN on the split of CORA-ML by CELL's authors, without noise.
# Reached AUROC 0.938 (NetGAN's authors: 0.949); degree 0.836.
name: denoising-netgan-given-split
dataset: cora-ml
extractor: netgan
