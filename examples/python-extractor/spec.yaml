# A Python extractor on the synthetic graph `demo`: alone with a sweep, and with a learner.
name: spectral
dataset: demo
protocol:
  relations: [treats]
methods:
  - extractor: {command: [python3, plugin.py]}
    sweep:
      grid:
        extractor.params.dim: [16, 64]
  - extractor: {command: [python3, plugin.py]}
    learner: logistic
