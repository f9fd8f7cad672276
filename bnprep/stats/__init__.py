"""Statistics of columns and pairs of columns: arrays in, numbers out."""
