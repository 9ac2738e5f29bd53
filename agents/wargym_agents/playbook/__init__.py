"""Playbooks: policies small enough to read as a recipe."""
