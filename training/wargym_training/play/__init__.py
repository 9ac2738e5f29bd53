"""A person plays, in the browser."""
