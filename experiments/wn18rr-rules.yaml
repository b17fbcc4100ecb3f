# Entity ranking on WN18RR with mined rules. docs/rules.md has the figures.
name: wn18rr-rules
dataset: wn18rr
protocol: {task: rank, baseline: false}
extractor: rules
