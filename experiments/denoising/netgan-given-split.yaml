# NetGAN on the split of CORA-ML by CELL's authors, without noise.
# Reached AUROC 0.893, short of the 0.949 of NetGAN's authors; degree 0.841.
name: denoising-netgan-given-split
dataset: cora-ml
extractor: netgan
