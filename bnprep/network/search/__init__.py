"""Finding the network that scores best."""
