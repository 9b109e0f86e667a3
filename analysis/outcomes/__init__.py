"""The parts of `analyze --json`, each computed from `Inputs` alone."""
