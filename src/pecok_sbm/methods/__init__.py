"""Estimators, their rounding, and the table of them."""
