"""The analysis that the site shows: which weeks it hides, and keeping it up to date."""
