"""Restricted Boltzmann machines: a layer of visible units and a layer of hidden ones."""
