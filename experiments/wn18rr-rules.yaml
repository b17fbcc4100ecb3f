# Entity ranking on WN18RR with mined rules.
# Test MRR 0.497, hits@10 0.577.
name: wn18rr-rules
dataset: wn18rr
protocol: {task: rank, baseline: false}
extractor: rules
