"""Seeded, made-up drawings with known answers. The vocabulary and the verdict are fitted to these alone."""
