# Fine-tunes the stock checkpoints on one GPU.
questions:
  fluent: true
members:
  text:
    kind: classifier
    max_tokens: 1024
  brief:
    kind: classifier
    selected_tokens: 224
training:
  gpu: true
  bf16: true
  zero_stage: 2
  epochs: 3
  patience: 2
