"""Adapting a trained network to the game in hand, by natural policy gradient. It needs no torch."""
