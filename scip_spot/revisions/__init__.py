"""Comparing two revisions: which sheets belong together, how they line up, and which symbols changed."""
