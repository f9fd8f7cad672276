"""discretize: turn measurements into ordered bins."""
