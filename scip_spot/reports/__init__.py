"""Writing results: the annotated PDF, XFDF, tables, JSON and explanations."""
