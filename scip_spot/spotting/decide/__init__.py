"""Stage 5: scored candidates become counted and doubtful matches."""
