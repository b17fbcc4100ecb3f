# The methods that count, side by side on Hetionet's treatments.
# Reached, as AUROC and AUPRC: all extractors with a forest 0.956 and 0.818; paths with boost 0.953 and 0.811,
# with forest 0.952 and 0.811, with logistic 0.940 and 0.786, with tree 0.803 and 0.442; degree 0.901 and 0.562;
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
