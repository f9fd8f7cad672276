"""Blocks, the kinds of picture that a report can hold, and drawing them in a terminal or as a page."""
