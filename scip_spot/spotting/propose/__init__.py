"""Stage 2: windows and pairs of words give rough poses."""
