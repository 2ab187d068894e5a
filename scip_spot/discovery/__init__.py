"""Finding the repeated symbols of drawings, with no example."""
