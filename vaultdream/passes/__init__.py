"""The rules. Each takes a `Memory` and yields changes, with their reasons, and notices."""
