class UserError(Exception):
    """A problem that the user can fix. The message names the place and the remedy."""
