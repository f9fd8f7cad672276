"""priors: learn which arcs are plausible from a bag of networks, and learn again with that knowledge."""
