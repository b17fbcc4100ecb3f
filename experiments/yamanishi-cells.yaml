# Yamanishi's three sets in ten folds of all cells, as the literature tests them: with no validation part.
# docs/similarity-methods.md has the figures.
name: yamanishi-cells
dataset: yamanishi-nr
protocol:
  split: {kind: kfold, repeats: 10, valid: 0}
  imbalance: all
  parts: 10
methods:
  - extractor: kronrls
  - extractor: nrlmf
  - name: combined
    extractor: [kronrls, {name: unfilled, plugin: kronrls, params: {neighbors: 0}}, nrlmf, attributes, degree]
    learner: {plugin: forest, params: {trees: 300}}
sweep:
  grid:
    dataset: [yamanishi-nr, yamanishi-gpcr, yamanishi-ic]
