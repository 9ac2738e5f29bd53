"""Finding a small change to the rules that removes a finding, and testing it."""
