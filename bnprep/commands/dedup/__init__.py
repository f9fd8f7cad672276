"""dedup: drop columns that repeat another."""
