# The methods that count, side by side on Hetionet's treatments.
# Reached, as AUROC and AUPRC: all extractors with a forest 0.967 and 0.851; paths with boost 0.966 and 0.848,
# with forest 0.964 and 0.846, with logistic 0.960 and 0.841, with tree 0.832 and 0.483; degree 0.924 and 0.605;
# neighbors 0.890 and 0.518; rwr 0.882 and 0.385.
name: hetionet-methods
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  imbalance: "1:10"
  split: {repeats: 10}
methods:
  - {extractor: neighbors}
  - {extractor: rwr}
  - {extractor: paths, learner: logistic}
  - {extractor: paths, learner: tree}
  - {extractor: paths, learner: forest}
  - {extractor: paths, learner: boost}
  - {extractor: [paths, degree, neighbors, rwr], learner: forest}
