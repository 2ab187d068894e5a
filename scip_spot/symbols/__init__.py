"""Symbols on disk: places in files, examples cut out as pictures, and folders of them."""
