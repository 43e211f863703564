"""From examples to stored results, figures, checks and the verdict."""
