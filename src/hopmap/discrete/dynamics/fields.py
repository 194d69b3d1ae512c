"""OLD: to be deleted."""

from hopmap.discrete.dynamics import asks

firing, stable = asks.firing, asks.stable
