"""What battles between whole armies share: mustering, deployment, reserves and endings."""
