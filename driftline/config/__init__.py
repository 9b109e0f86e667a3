"""What the settings read from the environment: the data folder and the database."""
