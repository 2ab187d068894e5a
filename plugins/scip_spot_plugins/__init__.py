"""The bundled plugins. The host finds them by entry point and never imports them."""
