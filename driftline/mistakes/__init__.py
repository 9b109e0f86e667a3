"""Taking back an import, voiding a wave and deleting a study."""
