"""Questions about the past: search, history and lineage. They read the vault and write no page."""
