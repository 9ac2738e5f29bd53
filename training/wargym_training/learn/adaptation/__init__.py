"""Adapting a trained network to the game in hand, by soft policy iteration. It needs no torch."""
