"""From ink to matches: levels, windows, poses, verification and decision."""
