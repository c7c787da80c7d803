"""Reads and writes records. To add a format, see `READERS` and `WRITERS`."""
