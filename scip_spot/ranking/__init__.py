"""`rank`: retrieval of isolated symbols, as in the paper."""
