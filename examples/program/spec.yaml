# A script that reads and writes plain files, with a param that is chosen on validation data.
name: program
dataset: demo
protocol: {relations: [treats], split: {repeats: 3}}
extractor:
  run: [python3, walks.py, "{edges}", "{pairs}", "{out}", "{damping}"]
sweep:
  grid: {extractor.params.damping: [0, 0.5]}
