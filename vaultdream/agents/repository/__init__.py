"""Ask the code's git repository what has become of the things that memory names. Git is only read."""
