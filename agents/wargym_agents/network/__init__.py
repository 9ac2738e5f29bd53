"""A network that corrects a playbook. It plays in NumPy, so only training needs torch."""
