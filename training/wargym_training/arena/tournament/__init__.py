"""A round robin on shared seeds, and all that is worked out from it."""
