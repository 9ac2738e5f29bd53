"""Learning playbooks."""
