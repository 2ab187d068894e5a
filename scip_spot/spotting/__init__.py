"""The search of one page. `pipeline.spot` runs the stages, and each stage is a folder."""
