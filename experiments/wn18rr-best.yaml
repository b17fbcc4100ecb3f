# Our best on WN18RR: ComplEx's 100 best candidates, reranked with path patterns, and still ranked against all entities.
# Test MRR 0.526, hits@10 0.620.
name: wn18rr-best
dataset: wn18rr
protocol: {task: rank, examples: 0.03}
extractor:
  - {plugin: complex, use: score, params: {dim: 256, epochs: 24, reciprocal: true, penalty_weight: 0.1}}
  - paths
  - degree
learner: logistic
rerank: 100
