"""Running page tasks on cores and clusters."""
