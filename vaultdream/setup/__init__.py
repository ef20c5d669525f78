"""`init` and `connect`: find what is there, and change nothing before it has been shown."""
