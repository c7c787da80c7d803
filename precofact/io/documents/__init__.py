"""Reads users' documents, whatever their format, into passages that know their place."""
