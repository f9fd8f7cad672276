"""Where to cut measurements into bins."""
