# CELL on its authors' split of CORA-ML, without noise, with their params.
# Reached AUROC 0.939 (the authors: 0.941); degree 0.839.
name: denoising-cell-given-split
dataset: cora-ml
protocol:
  split: {repeats: 10}
extractor: {plugin: cell, params: {rank: 9, lr: 0.1, weight_decay: 1e-6, steps: 200, every: 2, patience: 4}}
