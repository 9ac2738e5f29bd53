"""The search of army lists, for one that does far better here than in the standard missions."""
