# The method of stack.yaml on the COVID-19 graph. It learns from the labels, so each is tested once, in five folds.
# Reached AUROC 0.705 ±0.114, which these few labels cannot tell from rwr's 0.610 and degree's 0.650.
name: denoising-covid-stack
dataset: covid-cooccurrence
protocol:
  task: denoise
  split: {kind: kfold, valid: 0, repeats: 5}
methods:
  - extractor: rwr
  - name: stack
    extractor:
      - degree
      - neighbors
      - rwr
      - {plugin: rwr, name: near, params: {restart: 0.6}}
      - {plugin: paths, params: {max_length: 4}}
      - {plugin: paths, name: dwpc, params: {max_length: 4, value: dwpc}}
    learner: {plugin: logistic, params: {c: 10}}
