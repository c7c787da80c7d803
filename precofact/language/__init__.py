"""What code can tell of a text with no model: its sentences, its structure and its values."""
