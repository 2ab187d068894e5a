"""What every stage works with: ink at each level, contours, and poses that lay one contour on another."""
