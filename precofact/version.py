"""It stands here, as a job's working directory brings no package metadata."""

__version__ = "0.1.0"
