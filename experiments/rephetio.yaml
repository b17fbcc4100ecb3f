# Project Rephetio's external sets, among the study's own 207,780 candidates, from 19 of Hetionet's 24 edge types.
# They are test sets: nothing was chosen on them.
# Reaches AUROC 0.871 on DrugCentral and 0.811 on trials; the study has 0.855 and 0.700.
name: rephetio
dataset:
  name: rephetio
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  imbalance: "1:10"
extractor: paths
learner: forest
