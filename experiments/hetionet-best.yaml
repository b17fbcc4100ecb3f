# Our best for the diseases that a compound treats: a blend of two path networks and rules, with weights from each
# split's validation links. Tail MRR 0.619 (pathnet: 0.602, degree: 0.218).
name: hetionet-best
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol: {task: rank, relations: [CtD], side: tail, candidates: typed}
methods:
  - name: blended
    extractor: [pathnet, {name: wide, plugin: pathnet, params: {senders: 512, messages: 12000}}, rules]
  - extractor: pathnet
