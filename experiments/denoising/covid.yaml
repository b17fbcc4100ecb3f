# Which co-occurrences in COVID-19 papers are real relations? Edges labelled Unknown are left out.
# Not run.
name: denoising-covid
dataset: covid-cooccurrence
protocol:
  task: denoise
  annotation: "1:9" # these methods need no labels, so nearly all are tested
  split: {valid: 0, repeats: 1}
methods:
  - extractor: cell
  - extractor: rwr
