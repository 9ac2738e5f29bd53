"""Finding, confirming and explaining degenerate strategies, from what any scenario declares."""
