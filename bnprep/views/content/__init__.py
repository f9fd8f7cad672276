"""What each command's report shows. Every module here has `attention` and `blocks`, which take the report."""
