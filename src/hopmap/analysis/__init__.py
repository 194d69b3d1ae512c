"""What a network does: runs, attractors, chains, temperature, barriers."""
