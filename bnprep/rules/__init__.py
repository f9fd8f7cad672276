"""The rule language of filter-values: reading rules, running them, and proposing them."""
