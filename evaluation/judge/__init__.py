"""The model that compares two responses."""
