# Entity ranking on FB15k-237 with default params. Test MRR and hits@10: complex 0.339 and 0.522;
# transe 0.286 and 0.494; transh 0.290 and 0.498; transr 0.284 and 0.512; transparse 0.305 and 0.505.
name: fb15k-237
dataset: fb15k-237
protocol: {task: rank}
methods:
  - extractor: complex
  - extractor: transe
  - extractor: transh
  - extractor: transr
  - extractor: transparse
