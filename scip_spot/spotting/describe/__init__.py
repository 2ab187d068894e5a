"""Stage 1: a page becomes contours, frames and visual words. No symbol affects it, so a store can keep it."""
