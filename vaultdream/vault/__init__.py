"""The vault's side: pages from templates, and what can be read back from them."""
