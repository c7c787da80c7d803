# How the default's adapter is trained. Short passages keep it within an hour on two cores.
members:
  text:
    model: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
    policy: context
    meaning: sentence-transformers/all-MiniLM-L6-v2
    glosses: true
    selected_tokens: 112
    max_tokens: 256
training:
  epochs: 1
  batch_size: 16
  micro_batch_tokens: 1024
  learning_rate: 3.0e-4
  dropout: 0
  top_layers: 6
  lora_rank: 16
  save_adapter: true
  checkpoint_every: 50
