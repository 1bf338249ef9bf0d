"""Functions from a table to axes."""
