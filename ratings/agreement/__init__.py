"""How far raters agree, and on which responses they differ."""
