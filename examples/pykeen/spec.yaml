# Two of PyKEEN's models, briefly trained, ranking on the synthetic graph `demo`.
name: pykeen
dataset: demo
protocol:
  task: rank
  relations: [treats]
  split: {repeats: 1}
methods:
  - name: pykeen-rotate
    extractor: {command: [python3, plugin.py], params: {model: RotatE, epochs: 30}}
  - name: pykeen-mure
    extractor: {command: [python3, plugin.py], params: {model: MuRE, epochs: 30}}
