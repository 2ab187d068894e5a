"""`index`: creating a store, or bringing it up to date."""
