# Entity ranking on UMLS with the default ComplEx. Test MRR 0.959, hits@10 0.998.
name: umls
dataset: umls
protocol: {task: rank}
extractor: complex
