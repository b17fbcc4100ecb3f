# Ranking on a graph whose nodes are all new: GraIL's first split of WN18RR, with default params.
# Test MRR 0.736, hits@10 0.824.
name: grail
dataset: grail-wn18rr-v1
protocol: {task: rank}
extractor: pathnet
