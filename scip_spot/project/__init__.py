"""A review project: its file of drawings, symbols, matches and decisions, and the work done on it."""
