"""The command line: one thin module a command, each a client of the API."""
