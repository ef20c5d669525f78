"""Plans for a sync, an undo, a restore and a forget. Each is a pure function, and is checked before it is used."""
