"""What some scenarios tell a player, beyond the texts of their rules."""
