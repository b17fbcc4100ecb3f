# The pipeline of Bakal, Talari, Kakani and Kavuluru, "Exploiting Semantic Patterns over Biomedical
# Knowledge Graphs for Predicting Treatment and Causative Relations" (2018), for `treats`.
#
# It needs files that come with a UMLS licence, in a folder `umls` beside this spec: SemMedDB's
# PREDICATION table, MRREL.RRF, and the Semantic Network's SRSTR with SRDEF.
#
# Not run at full size, only on synthetic files in these formats. The paper's F1 with logistic regression
# is 0.786 at 1:1 and 0.980 at 1:10, and 0.990 with a tree. Expect less: here negatives must be joined
# by a path as positives are, and support is counted on training pairs alone.
name: semmeddb-treats
dataset:
  edges: umls/PREDICATION.csv.gz
  labels:
    file: umls/MRREL.RRF
    rename: {may_treat: TREATS, treats: TREATS}
  allowed_types: umls/SRSTR
  external:
    # repoDB by CUI, as published with Bakal, Kilicoglu and Kavuluru (AMIA 2019): github.com/bionlproc/nmf-repoDB-benchmarking.
    # These are not the paper's own 2,739 pairs. The paper's measure is recall.
    repodb: {file: repodb/Approved_treatments_test.txt, negatives: repodb/Failed_indications_test.txt}
protocol:
  relations: [TREATS]
  graph: without-examples
  connected: 3
  split: {test: 0.2, valid: 0, repeats: 100, cover: false}
  imbalance: {train: "1:1", test: "1:10"}
  threshold: 0.5
methods:
  - extractor: &patterns
      plugin: paths
      params: {max_length: 3, patterns: compound, min_support: 500}
    learner: logistic
  - extractor: *patterns
    learner: tree
sweep:
  grid:
    protocol.imbalance.train: ["1:1", "1:2", "1:4", "1:10"]
