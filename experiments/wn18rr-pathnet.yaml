# Entity ranking on WN18RR by the path network with default params.
name: wn18rr-pathnet
dataset: wn18rr
protocol: {task: rank}
extractor: pathnet
