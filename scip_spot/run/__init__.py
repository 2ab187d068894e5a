"""One search over many pages: its inputs, its scope and its workers."""
