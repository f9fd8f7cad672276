"""A network with probabilities: fitting them, asking questions, and writing them out."""
