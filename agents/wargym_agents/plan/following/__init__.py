"""Following a plan in a game. All of it is compiled."""
