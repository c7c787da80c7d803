"""Whole texts: their claims, the words that fail, and their score."""
