# A plugin that trains in epochs, tuned in its own search space, on the synthetic graph `demo`.
# The search stops weak trials early, and takes the others further from their checkpoints.
name: training-loop
dataset: demo
protocol:
  relations: [treats]
  split: {repeats: 1}
extractor: {command: [python3, plugin.py]}
sweep:
  search: {trials: 4}
