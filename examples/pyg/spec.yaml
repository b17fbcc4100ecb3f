# GraphSAGE on drugs and their targets, which starts from their chemical and sequence similarities.
# On a machine with a GPU, add `resources: {gpus: 1}` beside `command`.
name: pyg
dataset: yamanishi-gpcr
protocol:
  split: {repeats: 3}
methods:
  - extractor: {command: [python3, plugin.py]}
  - extractor: kronrls
