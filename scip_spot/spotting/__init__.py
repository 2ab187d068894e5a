"""The search of one page. `Spotter.spot` runs the stages, and each stage is a folder."""
