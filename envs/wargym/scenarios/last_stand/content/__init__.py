"""Waves, heroes, items and campaigns as files. Nothing here is compiled."""
