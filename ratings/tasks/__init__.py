"""What a rater gets and saves."""
