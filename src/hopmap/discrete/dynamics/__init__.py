"""Fields, energies, updates, and where runs end at T = 0."""
