"""Bayesian networks: learning structure, averaging it, and using it. No I/O."""
