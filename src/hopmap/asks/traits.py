"""What asks declare about themselves, so that marking and variants need no list of names.

An ask that declares nothing is taken to rest on the network's weights and thresholds. It then
gets the mistakes in those, in its `conventions` and in its temperature, and a student's own
weights and thresholds are carried into it. `gives` and `computed_from` add the rest.

Marking reads arguments by their usual names: ``state``, ``to``, ``unit``, ``steps``, ``start``,
``temperature``, ``schedule``, ``data``, ``rate``, a BAM's ``x``, ``y`` and ``layer``, and an RBM's
``v`` and ``h``.
"""

from enum import Enum, auto


class Quantity(Enum):
    """What an ask gives, and so what a later answer may be computed from."""

    WEIGHTS = auto()
    THRESHOLDS = auto()
    SIMILARITY = auto()
    FIELDS = auto()
    """That of `unit`, or a list with that of each unit."""
    STABILITY = auto()
    """Whether one state is stable."""
    NEXT_STATE = auto()
    """The state after one step."""
    RUN = auto()
    """A list with the state after each step."""
    END = auto()
    """Where the run from one state ends."""
    ENERGY = auto()
    """That of `state`; or a table by state; or, of a `Trait.RUN`, a list along the run."""
    ENERGY_CHANGE = auto()
    LEVELS = auto()
    """The number of states at each energy."""
    ARROWS = auto()
    """Every move between two states at T = 0."""
    BARRIER = auto()
    GROUND_STATES = auto()
    STABLE_STATES = auto()
    STABLE_COUNT = auto()
    SPURIOUS = auto()
    UNSTABLE_PATTERNS = auto()
    ATTRACTORS = auto()
    BASIN = auto()
    FIRING = auto()
    """The probability that `unit` is on after its update."""
    TRANSITION = auto()
    """The probability of moving from `state` to `to`, or the whole row; or these by temperature."""
    PARTITION = auto()
    LOG_PARTITION = auto()
    EQUILIBRIUM = auto()
    """The long-run probability of `state`, or a table by state."""
    MEAN_ENERGY = auto()
    ENTROPY = auto()
    FREE_ENERGY = auto()
    DIVERGENCE = auto()
    LEARNING_STEP = auto()
    INEQUALITIES = auto()
    DESIGN = auto()
    """Any one network that solves the inequalities."""
    GENERAL_SOLUTION = auto()
    OBJECTIVE = auto()
    """The energy as a polynomial."""
    PENALTY = auto()
    SCORES = auto()
    ACTIVATIONS = auto()
    """Those of a MAXNET after `steps` steps."""
    ITERATIONS = auto()
    """The activations of every step from 0 on, a row for each."""
    STEPS_TO_WINNER = auto()


class Trait(Enum):
    """What else is true of an ask."""

    RUN = auto()
    """It follows the updates from one given state, so a sheet must say what a step is."""
    SIGNS_ONLY = auto()
    """Scaling all weights and thresholds by one positive factor leaves its value unchanged."""
    WITHOUT_WEIGHTS = auto()
    """Its value does not rest on the network's weights: it is about patterns or sizes."""
    OF_PATTERNS = auto()
    """It makes sense only for a network with patterns."""
    OF_UNKNOWNS = auto()
    """It makes sense only for a network with unknowns."""
    OF_A_PUZZLE = auto()
    """It makes sense only for a puzzle's network."""
    WHOLE_NETWORK = auto()
    """It honours a clamp by itself, or has no use for one. See `clamps`."""
