# Which methods should `init` propose for `task: rank`? docs/comparing.md has the validation figures.
name: init-rank
protocol: {task: rank, baseline: false, split: {repeats: 1}}
datasets:
  demo: {dataset: demo, protocol: {relations: [treats]}}
  yamanishi-gpcr: {dataset: yamanishi-gpcr, protocol: {split: {repeats: 3}}}
  cora-ml: {dataset: cora-ml}
  umls: {dataset: umls}
  kinships: {dataset: kinships}
methods:
  - name: scores
    extractor: pathnet
    sweep: {grid: {extractor: [pathnet, rules, complex, [pathnet, rules, complex]]}}
