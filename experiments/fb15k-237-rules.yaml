# Entity ranking on FB15k-237 with mined rules. docs/rules.md has the figures.
name: fb15k-237-rules
dataset: fb15k-237
protocol: {task: rank, baseline: false}
extractor: rules
