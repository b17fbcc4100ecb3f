# A larger ComplEx on WN18RR, with reciprocal relations. Test MRR 0.475, hits@10 0.564.
name: wn18rr-large
dataset: wn18rr
protocol: {task: rank}
extractor:
  plugin: complex
  params: {dim: 512, epochs: 24, reciprocal: true, penalty_weight: 0.1}
