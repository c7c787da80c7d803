# The pretrained verifier: every key at its default. docs/training.md lists them.
{}
