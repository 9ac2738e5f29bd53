"""Playing seeded games on every core, and summing them up."""
