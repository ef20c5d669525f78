"""Archive what others removed from memory, and what the agent wrote only for a day or a moment."""
