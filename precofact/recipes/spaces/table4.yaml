# The paper's Table 4: FakeNet's features and their scaling.
part: fakenet
stop_early: false
variants:
  no features: {members.fakenet.use_features: false}
  not scaled: {members.fakenet.use_features: true, members.fakenet.scaling: none}
  0 to 1: {members.fakenet.use_features: true, members.fakenet.scaling: 0..1}
  -1 to 1: {members.fakenet.use_features: true, members.fakenet.scaling: -1..1}
