"""What the ink round a match says, where live text does not."""
