# Which drugs treat which diseases? `demo` is a small synthetic graph with planted mechanisms.
# Reaches AUROC 0.98, where popularity alone has 0.62.
name: quickstart
dataset: demo
protocol:
  relations: [treats]
  imbalance: "1:4"
extractor: paths
learner: logistic
