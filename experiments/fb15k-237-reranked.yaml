# ComplEx's 50 best candidates on FB15k-237, reranked with path patterns, and still ranked against all entities.
# Test MRR 0.343, hits@10 0.523: below the 0.353 of the embedding alone (fb15k-237-large.yaml), which keeps the 4% of
# the edges that the reranker learns from. The learner was chosen on validation data.
name: fb15k-237-reranked
dataset: fb15k-237
protocol: {task: rank, examples: 0.04}
extractor:
  - plugin: complex
    use: score
    params: {dim: 384, epochs: 10, reciprocal: true, relation_weight: 0.5, penalty_weight: 0.065}
  - {plugin: paths, params: {max_length: 2}}
  - degree
learner: boost
rerank: 50
