"""Everything that runs a model. To add a kind of member, see `members.py`."""
