# Trains on a laptop's CPU.
questions:
  generator: cloze
  fluent: true
reader:
  model: distilbert/distilbert-base-cased-distilled-squad
  training: {learning_rate: 3.0e-5, batch_size: 16}
judge:
  model: cross-encoder/nli-deberta-v3-xsmall
members:
  text:
    kind: classifier
    model: cross-encoder/nli-deberta-v3-xsmall
    selected_tokens: 224
  fakenet:
    kind: fakenet
    model: cross-encoder/nli-deberta-v3-xsmall
    max_tokens: 128
    width: 64
    training: {epochs: 4, learning_rate: 1.0e-3, batch_size: 32}
features:  # two small encoders stand in for the paper's
  simcse: sentence-transformers/all-MiniLM-L6-v2
  simcse_pooling: mean
  mpnet: sentence-transformers/all-MiniLM-L12-v2
training:
  epochs: 1
  batch_size: 16
  micro_batch_tokens: 4096
  learning_rate: 7.0e-5
  freeze_embeddings: true
