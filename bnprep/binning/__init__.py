"""Where to cut a measurement into bins: arrays in, cuts out."""
