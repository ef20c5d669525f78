"""Obsidian's own settings, which are only ever read."""
