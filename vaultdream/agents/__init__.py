"""The agent's side: memory folders and their git history, read into snapshots."""
