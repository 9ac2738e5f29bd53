"""Armies as TOML: what each faction may field, the shipped lists, and their checks."""
