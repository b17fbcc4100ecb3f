# The best method of hetionet-patterns.yaml beside rules and the path network, on the same ten splits.
# Reached F1 0.775 with paths, 0.713 with rules and 0.787 with pathnet; degree 0.548.
name: hetionet-patterns-rivals
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  split: {test: 0.2, valid: 0.1, repeats: 10}
  imbalance: {train: "1:10", test: "1:10"}
  threshold: 0.5
methods:
  - {extractor: paths, learner: logistic}
  - {extractor: rules}
  - {extractor: pathnet}
