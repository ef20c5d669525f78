"""Where each line came from and what became of it, as a graph that is read from wikilinks alone."""
