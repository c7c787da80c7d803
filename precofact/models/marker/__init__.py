"""The model that reads a sentence in its place, and marks the words that fail."""
