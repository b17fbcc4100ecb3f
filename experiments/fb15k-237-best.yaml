# Our best on FB15k-237: ComplEx's 50 best candidates, reranked with path patterns, and still ranked against all entities.
name: fb15k-237-best
dataset: fb15k-237
protocol: {task: rank, examples: 0.04}
extractor:
  - plugin: complex
    use: score
    params: {dim: 384, epochs: 10, reciprocal: true, relation_weight: 0.5, penalty_weight: 0.065}
  - {plugin: paths, params: {max_length: 2}}
  - degree
learner: logistic
rerank: 50
