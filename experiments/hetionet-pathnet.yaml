# Which disease does a compound treat? The path network ranks the 137 diseases, alone and with path patterns.
# Tail MRR: pathnet 0.602, paths 0.540 (degree: 0.218).
name: hetionet-pathnet
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol: {task: rank, relations: [CtD], side: tail, candidates: typed}
methods:
  - extractor: pathnet
  - {extractor: paths, learner: logistic}
  - {extractor: [pathnet, paths], learner: logistic}
