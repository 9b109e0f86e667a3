"""A study's results as blocks, which the terminal and the report both show."""
