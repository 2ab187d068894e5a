"""Reading drawings: files in, pages of ink out."""
