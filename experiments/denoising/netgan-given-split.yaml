# NetGAN on the split of CORA-ML by CELL's authors, without noise.
# Reached AUROC 0.898, short of the 0.949 of NetGAN's authors; degree 0.836.
name: denoising-netgan-given-split
dataset: cora-ml
extractor: netgan
