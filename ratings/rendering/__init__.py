"""Turning a model's text into safe HTML that loses none of it."""
