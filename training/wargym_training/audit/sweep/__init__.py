"""The sweep of forces and rulings, and what an organiser asks of a mission."""
