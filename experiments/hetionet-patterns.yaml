# The design of Bakal et al. (2018) on Hetionet's treatments: training ratios from 1:1 to 1:10 against a test
# at 1:10, kinds of pattern, support thresholds, logistic regression and trees, cut at a probability of 0.5.
#
# Reached, as F1 with min_support 5 at the four ratios: logistic 0.637, 0.709, 0.756, 0.775 (precision rises from
# 0.49 to 0.82, recall falls from 0.91 to 0.74); tree 0.524, 0.593, 0.639, 0.674; depth 5 0.592, 0.704, 0.728, 0.753.
# On Hetionet a relation fixes the one type of each end, so all kinds of pattern give the same figures.
name: hetionet-patterns
dataset:
  name: hetionet
  relations: [AdG, AuG, CbG, CcSE, CdG, CpD, CrC, CtD, CuG, DaG, DdG, DlA, DpS, DrD, DuG, GcG, GiG, GpPW, PCiC]
protocol:
  relations: [CtD]
  split: {test: 0.2, valid: 0.1, repeats: 10}
  imbalance: {train: "1:1", test: "1:10"}
  threshold: 0.5
methods:
  - extractor: paths
    learner: logistic
  - extractor: paths
    learner: tree
  - name: paths+shallow-tree
    extractor: paths
    learner: {plugin: tree, params: {max_depth: 5}}
sweep:
  grid:
    protocol.imbalance.train: ["1:1", "1:2", "1:4", "1:10"]
    extractor.params.patterns: [compound, primitive]
    extractor.params.min_support: [5, 50]
  select: none
