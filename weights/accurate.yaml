# How the adapter of `accurate` is trained. A row costs three times as much, so there are few.
members:
  text:
    model: MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli
    policy: context
    meaning: sentence-transformers/all-MiniLM-L6-v2
    glosses: true
    selected_tokens: 80
    max_tokens: 256
training:
  epochs: 1
  batch_size: 16
  micro_batch_tokens: 1024
  learning_rate: 4.0e-4
  dropout: 0
  top_layers: 5
  lora_rank: 16
  save_adapter: true
  checkpoint_every: 20
