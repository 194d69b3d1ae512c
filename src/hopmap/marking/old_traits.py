"""# OLD: until every ask declares its traits."""

from dataclasses import replace

from hopmap.asks.traits import Quantity as Q
from hopmap.asks.traits import Trait as T

F, E, S, R, W = Q.FIELDS, Q.ENERGY, T.SIGNS_ONLY, T.RUN, T.WITHOUT_WEIGHTS
C, Z = (Q.SCORES, Q.ACTIVATIONS), (E, Q.PARTITION)
TABLE = {
    "weights": (Q.WEIGHTS, (), ()), "thresholds": (Q.THRESHOLDS, (), ()), "field": (F, (), ()),
    "stable": (Q.STABILITY, (F,), (S,)), "step": (Q.NEXT_STATE, (F,), (R, S)),
    "trajectory": (Q.RUN, (F,), (R, S)), "recall": (Q.END, (F,), (R, S)), "energy": (E, (F,), ()),
    "energy_change": (Q.ENERGY_CHANGE, (F, E), ()), "barrier": (Q.BARRIER, (E,), ()),
    "ground_states": (Q.GROUND_STATES, (E,), (S,)), "stable_states": (Q.STABLE_STATES, (E,), (S,)),
    "stable_count": (Q.STABLE_COUNT, (Q.STABLE_STATES,), (S,)),
    "spurious": (Q.SPURIOUS, (Q.STABLE_STATES,), (S,)),
    "unstable_pairs": (Q.UNSTABLE_PATTERNS, (), (S,)), "attractors": (Q.ATTRACTORS, (), (S,)),
    "basin": (Q.BASIN, (), (S,)), "firing": (Q.FIRING, (F,), ()),
    **dict.fromkeys(("absorption", "expected_steps", "recall_curve", "radius"), (None, (), (S,))),
    "transition": (Q.TRANSITION, (F, Q.FIRING), ()), "partition": (Q.PARTITION, (E,), ()),
    "stationary": (Q.EQUILIBRIUM, Z, ()), "mean_energy": (Q.MEAN_ENERGY, Z, ()),
    "entropy": (Q.ENTROPY, Z, ()), "inequalities": (Q.INEQUALITIES, (), ()),
    "design": (Q.DESIGN, (Q.INEQUALITIES,), (W,)),
    "general_solution": (Q.GENERAL_SOLUTION, (Q.INEQUALITIES,), ()),
    **dict.fromkeys(("storable", "capacity", "bit_error", "overlaps", "critical_penalty"), (None, (), (W,))),
    "scores": (Q.SCORES, (), ()), "activations": (Q.ACTIVATIONS, C, ()),
    "iterations": (Q.ITERATIONS, C, ()), "steps_to_winner": (Q.STEPS_TO_WINNER, C, ()),
    "winner": (None, C, ()),
}  # fmt: skip


def declared(ask):
    if ask.gives or ask.traits or ask.computed_from or ask.name not in TABLE or "continuous" in ask.networks:
        return ask
    gives, computed_from, traits = TABLE[ask.name]
    return replace(ask, gives=gives, computed_from=computed_from, traits=traits)
