"""compare: which arcs differ between two networks, and which differences could be noise."""
