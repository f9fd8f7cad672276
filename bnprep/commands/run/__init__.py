"""run: the whole pipe, from a raw table to a folder of results."""
