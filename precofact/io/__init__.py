"""Reads and writes: documents, files of rows, recipes, reports, and the storage under them."""
