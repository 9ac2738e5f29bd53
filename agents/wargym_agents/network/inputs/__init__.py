"""What a network reads of a game."""
