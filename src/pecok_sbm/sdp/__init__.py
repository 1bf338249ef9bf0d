"""Semidefinite programs: their description, solvers, certificates and verification."""
