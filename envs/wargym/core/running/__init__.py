"""Starting a game, and stopping one whose turn will not end."""
