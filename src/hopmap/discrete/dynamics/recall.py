"""OLD: to be deleted."""

from hopmap.discrete.dynamics import ending_asks

absorption = ending_asks.absorption
