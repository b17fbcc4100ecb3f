# Ranking on a graph whose nodes are all new: GraIL's first split of WN18RR, with default params.
# Test MRR 0.733, hits@10 0.823.
name: grail
dataset: grail-wn18rr-v1
protocol: {task: rank}
extractor: pathnet
