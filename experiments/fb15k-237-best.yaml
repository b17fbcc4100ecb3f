# Our best on FB15k-237: ComplEx's 50 best candidates, reranked with TransE and path patterns, and still ranked against
# all entities. Test MRR 0.389, hits@10 0.567. The reranker learns from three quarters of the validation split, and the
# rest chose its settings. docs/papers.md says what that adds.
name: fb15k-237-best
dataset: fb15k-237
protocol: {task: rank, graph: examples-from-valid, examples: 0.75}
extractor:
  - plugin: complex
    use: score
    params: {dim: 384, epochs: 20, reciprocal: true, relation_weight: 1, penalty_weight: 0.06}
  - {plugin: transe, use: score, params: {dim: 256, epochs: 12, reciprocal: true}}
  - {plugin: paths, params: {max_length: 2}}
learner: {plugin: logistic, params: {c: 3}}
rerank: 50
blend: 1
