# Six methods on five datasets, each tuned with the same number of trials. docs/benchmarks.md has the table.
# To set a method of your own against them, write a spec with `include: benchmark.yaml` and your `methods`.
name: benchmark
protocol:
  task: rank
  split: {repeats: 3}
datasets:
  UMLS: umls
  Kinships: kinships
  GPCR:
    dataset: yamanishi-gpcr
    protocol: {candidates: typed}
  Ion channels:
    dataset: yamanishi-ic
    protocol: {candidates: typed}
  Cora-ML:
    dataset: cora-ml
    protocol: {task: classify}
# A param that is set here is not searched. These bound the time.
methods:
  - extractor: {plugin: complex, params: {dim: 64}}
  - extractor: {plugin: distmult, params: {dim: 64}}
  - extractor: {plugin: transe, params: {dim: 64}}
  - extractor: {plugin: node2vec, params: {dim: 64}}
  - extractor: {plugin: rules, params: {max_length: 2}}
  - extractor: rwr
sweep:
  search: {trials: 16}
