"""Keep a coding agent's memory small and true, and its history in an Obsidian vault.

The Python API is `vaultdream.api`. Every other module is private.
"""
