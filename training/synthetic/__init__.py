"""Seeded synthetic sheets, to which the shipped models are fitted."""
