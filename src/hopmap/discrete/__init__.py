"""Networks of two-valued units: Hopfield nets, Boltzmann machines, BAM and RBM."""
