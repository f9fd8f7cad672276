"""evaluate: cross-validate whole preparations, from the cuts to the probability tables."""
