"""What every kind of network has: conventions, and the way from a file's keys to a network."""
