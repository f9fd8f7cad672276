"""impute: fill missing cells from networks learned on the table."""
