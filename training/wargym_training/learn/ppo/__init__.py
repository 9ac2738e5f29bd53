"""Proximal policy optimisation of a network that corrects a playbook. Start at `rounds`."""
