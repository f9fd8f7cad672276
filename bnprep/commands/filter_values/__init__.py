"""filter-values: mark cells as missing or filtered, by rule."""
