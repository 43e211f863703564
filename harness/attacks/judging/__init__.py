"""Whether a reworded text still says what it said."""
