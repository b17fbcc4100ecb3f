# Which drugs treat autoimmune diseases, if no treatment of any of them is known? The whole area is held out.
# Reached: a MAP of 0.170 ± 0.097 with the forest and 0.073 ± 0.053 with logistic regression, against 0.086 ± 0.044 from
# popularity alone. Only 14 of the diseases have a treatment, which is too few to show a difference (p = 0.07).
name: hetionet-autoimmune
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [treats]
  split: {kind: cold-tail, test_nodes: autoimmune.tsv}
  imbalance: "1:10"
methods:
  - {name: logistic, extractor: paths, learner: logistic}
  - {name: forest, extractor: [paths, degree], learner: forest}
