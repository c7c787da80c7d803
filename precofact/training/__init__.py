"""One DeepSpeed loop, and the tasks that it trains. Nothing here knows about Ray."""
