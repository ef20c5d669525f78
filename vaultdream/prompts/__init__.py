"""What the user typed, and which of it is worth keeping."""
