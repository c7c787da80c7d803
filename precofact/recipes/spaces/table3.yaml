# The paper's Table 3: FakeNet's backbones, with no features.
part: fakenet
stop_early: false
choices:
  members.fakenet.use_features: [false]
variants:
  bert-large: {members.fakenet.model: google-bert/bert-large-uncased, members.fakenet.training.epochs: 20}
  gpt2: {members.fakenet.model: openai-community/gpt2, members.fakenet.training.epochs: 30}
  t5-large: {members.fakenet.model: google-t5/t5-large, members.fakenet.training.epochs: 10}
  deberta-large: {members.fakenet.model: microsoft/deberta-large, members.fakenet.training.epochs: 20}
  deberta-xlarge: {members.fakenet.model: microsoft/deberta-xlarge, members.fakenet.training.epochs: 20}
  deberta-v3-base: {members.fakenet.model: microsoft/deberta-v3-base, members.fakenet.training.epochs: 15}
  deberta-v3-large: {members.fakenet.model: microsoft/deberta-v3-large, members.fakenet.training.epochs: 15}
