"""A wave of responses: when it is due, what it costs, and collecting it."""
