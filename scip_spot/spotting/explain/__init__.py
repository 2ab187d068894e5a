"""After the stages: why a candidate was not counted, and what the user could try."""
