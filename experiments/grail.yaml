# Ranking on a graph whose nodes are all new: GraIL's first split of WN18RR, with default params.
name: grail
dataset: grail-wn18rr-v1
protocol: {task: rank}
extractor: pathnet
