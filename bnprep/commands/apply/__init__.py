"""apply: put new data through fitted steps."""
