"""Stage 3: each rough pose is fitted closely, and becomes a candidate with a record of what was seen there."""
