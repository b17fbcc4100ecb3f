# An extractor from a Go module of its own, on the synthetic graph `demo`. It sees only popularity, so it ties with `degree`.
name: neighborhood
dataset: demo
protocol:
  relations: [treats]
extractor: {command: [go, run, .]}
learner: logistic
