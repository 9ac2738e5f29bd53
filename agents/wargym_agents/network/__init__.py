"""A network that corrects a playbook, and its critic. They play in NumPy, and need no torch."""
