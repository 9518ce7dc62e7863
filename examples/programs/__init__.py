"""Short programs. Each is one source for every backend, and names none."""
