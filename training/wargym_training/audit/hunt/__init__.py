"""The hunt for plans: a coverage-guided search for play that ordinary players never try."""
