"""Networks of two-valued units: Hopfield nets, Boltzmann machines and BAM."""
