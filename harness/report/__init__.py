"""Everything that is drawn from stored results. Nothing here calls a model."""
