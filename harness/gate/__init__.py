"""Judging results: figures, checks and the verdict."""
