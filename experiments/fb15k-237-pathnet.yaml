# Entity ranking on FB15k-237 by the path network, trained for a quarter of an epoch.
# Test MRR 0.381, hits@10 0.545.
name: fb15k-237-pathnet
dataset: fb15k-237
protocol: {task: rank}
extractor: {plugin: pathnet, params: {epochs: 0.25, senders: 64, widen: 2}}
