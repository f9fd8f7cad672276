"""Proposing rules for a raw table."""
