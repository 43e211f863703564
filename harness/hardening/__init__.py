"""From a blocked model to a sturdier one: a normaliser, windows, and training on its own flips."""
