"""A study over its life: its file and bank, loading, changes and the frozen plan."""
