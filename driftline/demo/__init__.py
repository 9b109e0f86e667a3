"""The demo: a real change to catch, a real wave to rate, and a simulated ten-week study."""
