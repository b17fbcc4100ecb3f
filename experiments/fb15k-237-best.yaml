# Our best on FB15k-237: a blend of the path network, ComplEx and rules. All learn from the training split, and the
# validation split chooses the three weights. Test MRR 0.421, hits@10 0.597.
name: fb15k-237-best
dataset: fb15k-237
protocol: {task: rank, baseline: false}
extractor:
  - {plugin: pathnet, params: {epochs: 1.5, senders: 64, widen: 2}}
  - plugin: complex
    params: {dim: 512, epochs: 16, reciprocal: true, relation_weight: 1, penalty_weight: 0.06}
  - rules
