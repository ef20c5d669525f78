"""Join a project, and take in what its other machines have recorded."""
