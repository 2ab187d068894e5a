"""Reading a legend: each row becomes a named example."""
