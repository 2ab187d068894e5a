"""The project file: drawings, symbols, matches and a person's decisions about them."""
