"""The rule language of filter-values: reading rules and running them."""
