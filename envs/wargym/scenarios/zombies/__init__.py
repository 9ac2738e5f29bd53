"""Zombies! Mayhem from the Bloody Pit of Horrors."""
