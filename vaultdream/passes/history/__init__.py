"""The project's history and its open work, read from the record. Nothing here changes memory or is stored."""
