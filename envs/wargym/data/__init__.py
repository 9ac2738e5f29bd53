"""Profiles and weapons as TOML, and the reading and writing of users' files."""
