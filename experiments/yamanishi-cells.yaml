# Yamanishi's three sets in ten folds of all cells, with no validation part. The literature also tests the cells of nodes
# that a fold leaves without a link, which gives these away: for that, set protocol.split.cover=false.
# docs/similarity-methods.md has the figures.
name: yamanishi-cells
dataset: yamanishi-nr
protocol:
  split: {kind: kfold, repeats: 10, valid: 0}
  imbalance: all
  parts: 10
methods:
  - extractor: kronrls
  - {name: wide, extractor: {plugin: kronrls, params: {gamma: 0.5}}}
  - extractor: nrlmf
  - name: combined
    extractor: [kronrls, {name: wide, plugin: kronrls, params: {gamma: 0.5, neighbors: 0}}, nrlmf, attributes, degree]
    learner: {plugin: forest, params: {trees: 300}}
sweep:
  grid:
    dataset: [yamanishi-nr, yamanishi-gpcr, yamanishi-ic]
