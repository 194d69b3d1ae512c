"""Networks whose units compete: MAXNET and the Hamming net."""
