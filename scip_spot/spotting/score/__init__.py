"""Stage 4: a fitted model turns the evidence on each candidate into its chance of being the symbol."""
