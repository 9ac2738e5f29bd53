"""The Last Stand: a few heroes against wave after wave."""
