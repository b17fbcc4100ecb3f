# Which co-occurrences in COVID-19 papers are real relations? Edges labelled Unknown are left out.
# Reached AUROC 0.561 with cell (95% interval 0.49 to 0.63), 0.615 with rwr, 0.502 with rules, 0.475 with pathnet
# and 0.656 with degree.
name: denoising-covid
dataset: covid-cooccurrence
protocol:
  task: denoise
  annotation: "1:9" # these methods need no labels, so nearly all are tested
  split: {valid: 0, repeats: 1}
methods:
  - extractor: cell
  - extractor: rwr
  - extractor: rules
  - extractor: {plugin: pathnet, params: {epochs: 0.03}} # 17,000 queries
