"""The one door to a model: texts in, checked scores out."""
