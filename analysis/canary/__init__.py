"""The canary's verdicts, and their history."""
