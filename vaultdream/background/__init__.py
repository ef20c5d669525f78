"""What runs without being asked: the watcher, the hooks, and the schedule that they keep."""
