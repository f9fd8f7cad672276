"""bootstrap: how strongly the data support each arc."""
