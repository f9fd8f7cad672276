"""Filling missing cells. Each variable has a local model: a regression on its network's posterior and on the others."""
