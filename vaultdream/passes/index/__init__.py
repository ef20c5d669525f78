"""Keep the index small enough to load whole, with its rules in it and every note reachable from it."""
