"""Comparing revisions: the public functions and their steps."""
