name: fb15k-237-best
dataset: fb15k-237
protocol: {task: rank, graph: examples-from-valid, examples: 0.75}
extractor:
  - plugin: complex
    use: score
    params: {dim: 384, epochs: 20, reciprocal: true, relation_weight: 1, penalty_weight: 0.06}
  - {plugin: transe, use: score, params: {dim: 256, epochs: 12, reciprocal: true}}
  - {plugin: paths, params: {max_length: 2}}
learner: logistic
rerank: 50
sweep: {grid: {blend: [0.5, 1]}}
