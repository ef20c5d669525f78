"""What words say: finished or in force, the same or different, and on which day."""
