"""query: a target's posterior under evidence, across the networks of one or more mixtures."""
