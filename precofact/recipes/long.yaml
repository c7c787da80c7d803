# Reads 4,096 tokens, with the model sharded over two GPUs.
questions:
  fluent: true
members:
  text:
    kind: classifier
    max_tokens: 4096
training:
  workers: 2
  gpu: true
  bf16: true
  zero_stage: 3
  gradient_checkpointing: true
  epochs: 3
  patience: 2
