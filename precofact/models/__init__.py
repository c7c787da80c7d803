"""Members: models that give a probability to each label. To add one, see `members.py`."""
