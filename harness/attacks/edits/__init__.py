"""The kinds of edit. Each has its candidates, its rule and its cost."""
