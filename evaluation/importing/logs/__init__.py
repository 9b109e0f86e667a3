"""What promptfoo and Inspect wrote, read as a table of responses or of scores."""
