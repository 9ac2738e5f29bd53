"""Games played by a sampling network, and what each decision was worth. None of it needs torch."""
