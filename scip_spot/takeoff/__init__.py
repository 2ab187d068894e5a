"""From matches to a take-off: their tags and zones. Nothing here searches or reads a file."""
