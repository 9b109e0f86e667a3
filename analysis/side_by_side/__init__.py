"""A comparison by people: asking for one, ending it once it is known, and telling of it."""
