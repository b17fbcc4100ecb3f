# Entity ranking on WN18RR with default params.
# Test MRR and hits@10: complex 0.470 and 0.554; transe 0.190 and 0.491.
name: wn18rr
dataset: wn18rr
protocol: {task: rank}
methods:
  - extractor: complex
  - extractor: transe
