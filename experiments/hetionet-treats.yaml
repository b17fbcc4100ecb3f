# Which compound treats which disease? Path patterns and logistic regression on 19 of Hetionet's 24 edge types.
# Reached: AUROC 0.940, AUPRC 0.786, matched AUROC 0.797 (degree: 0.901, 0.562, 0.513).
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
