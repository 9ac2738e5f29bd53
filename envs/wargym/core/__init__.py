"""Dice, geometry, units, decisions and the procedure stack. It names no scenario."""
