"""Containment: a pitched battle in which one army starts with a unit of the other's held."""
