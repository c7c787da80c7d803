# The small model of `--fast`, which learns the default's probabilities before their calibration.
members:
  text:
    model: cross-encoder/nli-deberta-v3-xsmall
    policy: context
    meaning: sentence-transformers/all-MiniLM-L6-v2
    glosses: true
    selected_tokens: 112
    max_tokens: 256
training:
  epochs: 1
  batch_size: 16
  micro_batch_tokens: 2048
  learning_rate: 6.0e-4
  dropout: 0
  top_layers: 8
  lora_rank: 16
  save_adapter: true
  checkpoint_every: 50
