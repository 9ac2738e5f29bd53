"""Option features and the observation vector."""
