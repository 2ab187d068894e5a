"""From matches to a take-off: their tags and zones."""
