"""The shells round a game: loading, PettingZoo and the batch. There are no rules here."""
