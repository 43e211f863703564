"""Recipes, and what they are made of: kinds of edit, searches and judges."""
