# Entity ranking on WN18RR by the path network with default params.
# Test MRR 0.557, hits@10 0.649.
name: wn18rr-pathnet
dataset: wn18rr
protocol: {task: rank}
extractor: pathnet
