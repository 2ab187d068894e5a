"""Scoring results against a labelled set. The searches themselves are run by the API."""
