"""What goes in, what comes out, and what travels between: rows, cases, recipes and errors."""
