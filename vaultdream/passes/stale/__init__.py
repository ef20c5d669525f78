"""Find what memory says that is no longer true, by the repository's history and by memory's own text."""
