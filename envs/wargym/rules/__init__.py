"""The base game: Warhammer 40,000, 5th edition. It names no scenario."""
