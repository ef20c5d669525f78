"""The types of page that a project has in the vault. `registry` lists them, and `page_type` says what one is."""
