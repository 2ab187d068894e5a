"""The review page and its server, a client of the public API."""
