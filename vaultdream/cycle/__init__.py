"""One command against one project: read, plan, check, archive, prune, publish."""
