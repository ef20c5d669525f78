"""Retire what later text has overtaken."""
