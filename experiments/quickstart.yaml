# Which drugs treat which diseases? `demo` is a small synthetic graph with planted mechanisms.
name: quickstart
dataset: demo
protocol:
  relations: [treats]
  imbalance: "1:4"
extractor: paths
learner: logistic
