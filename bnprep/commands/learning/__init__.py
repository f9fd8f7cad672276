"""What the commands that learn networks share."""
