"""Decide how the changes of other machines come into this one's memory."""
