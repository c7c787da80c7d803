"""Loads Hugging Face models and runs them fast. Checkpoints stay plain."""
