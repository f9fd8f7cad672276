"""What a user knows about a table: rules, the file that holds them, and suggestions for it."""
