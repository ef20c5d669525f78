"""The Changes pages, which hold the record: how a cycle is written there, read back and erased."""
