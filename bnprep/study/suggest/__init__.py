"""Drafting a study file for a raw table. `draft.py` is the way in."""
