"""Where a wave stands, the checks that it must pass, and closing it."""
