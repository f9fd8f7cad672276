"""The command line. Nothing here imports a numeric library until a command runs."""
