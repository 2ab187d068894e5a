"""Once a run: an example becomes an exemplar, which is what the stages search for."""
