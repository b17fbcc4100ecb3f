# Entity ranking on FB15k-237 with default params. Test MRR and hits@10: complex 0.339 and 0.523;
# transe 0.288 and 0.495; transh 0.291 and 0.499; transr 0.284 and 0.510; transparse 0.305 and 0.504.
name: fb15k-237
dataset: fb15k-237
protocol: {task: rank}
methods:
  - extractor: complex
  - extractor: transe
  - extractor: transh
  - extractor: transr
  - extractor: transparse
