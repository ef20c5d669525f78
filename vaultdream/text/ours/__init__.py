"""The lines that vaultdream writes into memory, each written and recognised in one place."""
