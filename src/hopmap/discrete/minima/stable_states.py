"""OLD: to be deleted."""

from hopmap.discrete.minima import asks

stable_count, ground_states, stable_states = (
    asks.stable_count,
    asks.ground_states,
    asks.stable_states,
)
