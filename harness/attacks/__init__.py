"""Recipes, their validity rules and the searches that use them."""
