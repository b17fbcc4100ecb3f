# Entity ranking on FB15k-237 with mined rules.
# Test MRR 0.360, hits@10 0.535.
name: fb15k-237-rules
dataset: fb15k-237
protocol: {task: rank, baseline: false}
extractor: rules
