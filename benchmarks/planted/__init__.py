"""A benchmark of the audit itself: faults planted in each scenario, and harmless changes."""
