"""The edits that the user's own model has handed in, and what the rules leave to that model."""
