"""`evaluate`: running searches on a labelled set, and scoring them."""
