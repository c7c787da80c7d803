# The paper's models and settings: Table 2's fourth reader, and Table 6's three members.
# It does not state the reader's epochs or learning rate, so those are the classifiers'.
reader:
  model: microsoft/deberta-v3-large
  evidence_tokens: null
  window_tokens: 512
  always_answer: true
members:
  shorter:
    kind: classifier
    model: microsoft/deberta-v3-large
    policy: truncate
    max_tokens: 650
    lengths: {claim: 800, evidence: 8000}
  text:
    kind: classifier
    model: microsoft/deberta-v3-large
    policy: truncate
    max_tokens: 650
    lengths: {claim: 1600, evidence: 10000}
  fakenet:
    kind: fakenet
    model: microsoft/deberta-v3-large
    policy: truncate
    scaling: -1..1
    training: {epochs: 15, batch_size: 24, learning_rate: 5.0e-5}
features:
  simcse: princeton-nlp/sup-simcse-bert-base-uncased
  mpnet: sentence-transformers/stsb-mpnet-base-v2
training:
  gpu: true
  bf16: true
  zero_stage: 2
  epochs: 8
  batch_size: 4
  learning_rate: 2.0e-5
  checkpoint_every: 1000
