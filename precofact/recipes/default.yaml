# Our adapter over a base-sized checkpoint. ../weights/README.md is its model card.
questions:
  fluent: true
reader:
  claim_guesses: true
judge:
  model: &checkpoint MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli
  adapter: &adapter shipped://default
  glosses: true
members:
  text:
    kind: classifier
    model: *checkpoint
    adapter: *adapter
    policy: context
    meaning: sentence-transformers/all-MiniLM-L6-v2
    glosses: true
    selected_tokens: 224
fast:
  reader.model: deepset/tinyroberta-squad2
  reader.evidence_tokens: 128
  questions.generator: cloze
training:  # a further adapter, which a laptop's CPU can train
  epochs: 2
  batch_size: 16
  micro_batch_tokens: 2048
  learning_rate: 1.5e-4
  dropout: 0
  top_layers: 6
  lora_rank: 8
  save_adapter: true
