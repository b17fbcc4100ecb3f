# Which compound treats which disease? Path patterns and logistic regression on 19 of Hetionet's 24 edge types.
# Reached: AUROC 0.960, AUPRC 0.841, matched AUROC 0.835 (degree: 0.924, 0.605, 0.510).
name: hetionet-treats
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  imbalance: "1:10"
  split: {repeats: 10}
extractor: paths
learner: logistic
