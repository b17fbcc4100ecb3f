# A larger ComplEx on FB15k-237, with reciprocal relations and relation prediction. Test MRR 0.353, hits@10 0.541.
name: fb15k-237-large
dataset: fb15k-237
protocol: {task: rank}
extractor:
  plugin: complex
  params: {dim: 384, epochs: 10, reciprocal: true, relation_weight: 0.5, penalty_weight: 0.065}
