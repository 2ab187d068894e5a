"""Writing results: the annotated PDF and JSON."""
