"""Whatever plays many games: the arena, learning, the audit and the commands."""

__all__: list[str] = []
