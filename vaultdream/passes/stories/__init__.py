"""Finished work becomes a dated status line. It leaves whole, and the pieces that are still in force stay whole."""
