# Our best on WN18RR: a blend of two path networks and ComplEx. All learn from the training split, and the validation
# split chooses the three weights. Test MRR 0.570, hits@10 0.664.
name: wn18rr-best
dataset: wn18rr
protocol: {task: rank, baseline: false}
extractor:
  - pathnet
  - {name: deep, plugin: pathnet, params: {layers: 8, senders: 96, messages: 1000, epochs: 3}}
  - {plugin: complex, params: {dim: 256, epochs: 24, reciprocal: true, penalty_weight: 0.1}}
