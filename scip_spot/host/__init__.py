"""The plugin host: protocols, hooks and the registry."""
