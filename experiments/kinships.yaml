# Entity ranking on Kinships with the default ComplEx. Test MRR 0.871, hits@10 0.982.
name: kinships
dataset: kinships
protocol: {task: rank}
extractor: complex
