"""The `ask` decorator, which enters a function in the catalogue with its traits.

Marking and variants read the traits, and so need no list of names. An ask that declares none is
taken to rest on the network's weights and thresholds. It then gets the mistakes in those, in its
`conventions` and in its temperature, and a student's own weights and thresholds are carried into
it. `gives` and `computed_from` add the rest.

Marking reads arguments by their usual names: ``state``, ``to``, ``unit``, ``steps``, ``start``,
``temperature``, ``schedule``, ``data``, ``rate``, a BAM's ``x``, ``y`` and ``layer``, and an RBM's
``v`` and ``h``.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from hopmap.asks.arguments import Argument
from hopmap.asks.clamps import held_as_inputs, in_full, narrowed, with_states
from hopmap.asks.kinds import Kind
from hopmap.errors import InputError, located
from hopmap.networks.network import Network
from hopmap.read.keys import read_keys
from hopmap.text.document import Block, General
from hopmap.text.formula import in_style
from hopmap.text.message import Message
from hopmap.text.values import Text


class Quantity(Enum):
    """What an ask gives, and so what a later answer may be computed from."""

    WEIGHTS = auto()
    THRESHOLDS = auto()
    CONNECTIONS = auto()
    SIMILARITY = auto()
    ADDABLE = auto()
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
    BIASES = auto()
    """Those of a Hamming net's first layer."""
    DISTANCES = auto()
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
    """It honours a clamp by itself, or has no use for one."""


_OF_THE_PARAMETERS = (Quantity.WEIGHTS, Quantity.THRESHOLDS, Quantity.OBJECTIVE)
_SET_BY_FIELDS = (Quantity.EQUILIBRIUM, Quantity.ENTROPY, Quantity.STABLE_STATES)

Function = TypeVar("Function", bound=Callable[..., Any])
Phrasing: TypeAlias = Message | Sequence[Message] | Callable[..., Text | None]
"""A sentence whose holes are the ask's arguments; or several, of which the first is taken whose
holes are all given; or a function that takes what the ask takes, and returns the sentence."""

REGISTERED: dict[tuple[str, str], "Ask"] = {}
"""The asks of the modules imported so far, by name and kind of network. See `catalogue`."""


@dataclass(frozen=True, eq=False, repr=False)
class Ask:
    """One question that a network can be asked.

    One with ``clamp`` among its `conventions` is put to the smaller network of the free units. One
    that needs no such help has `Trait.WHOLE_NETWORK`. Any other refuses a clamp.

    Attributes
    ----------
    definition
        Takes the network, then the `arguments` as they have been read: a unit counts from 0. One
        without a default is required. Its docstring is what users read.
    value
        The kind of its value, or a function that picks the kind from the value.
    networks
        The kinds of network that it is for; ``none`` if it can do without one.
    conventions
        Those that can affect the value, apart from those of a learning rule.
    symbolic
        Whether the network may have unknowns.
    gives, computed_from, traits
        What its value is, which earlier values a student computes it from, and what else marking
        and variants need to know of it.
    wording, terms
        The question as a sheet puts it, and the definitions that it adds even to a lecturer's text.
    remark
        What else the value rests on. It is printed with the value.
    working
        Takes the network, the value and the arguments, and yields the worked solution.
    """

    name: str
    definition: Callable[..., Any]
    value: Kind | Callable[[Any], Kind]
    arguments: tuple[Argument, ...] = ()
    _: KW_ONLY
    networks: tuple[str, ...] = ("hopfield",)
    conventions: tuple[str, ...] = ()
    symbolic: bool = False
    gives: Quantity | None = None
    computed_from: tuple[Quantity, ...] = ()
    traits: tuple[Trait, ...] = ()
    wording: Phrasing
    terms: Phrasing = ()
    remark: Phrasing = ()
    working: Callable[..., Iterable[Block]] | None = None

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.definition).parameters

    @property
    def summary(self) -> str:
        first_paragraph = inspect.cleandoc(self.definition.__doc__ or "").partition("\n\n")[0]
        return " ".join(first_paragraph.split())

    def function(self, network: Any, **arguments: Any) -> Any:
        """Return the value of the `definition`, under the network's clamp."""
        if self._is_on_free_part(network):
            part, narrow = self._free_part(network, arguments)
            return with_states(network.widened, self.definition(part, **narrow))
        if network.conventions.clamp:
            if Trait.WHOLE_NETWORK not in self.traits and self.gives not in _OF_THE_PARAMETERS:
                network.refuse_clamp(f"'{self.name}'")
            narrowed(network, arguments)  # It refuses a state that the clamp rules out.
        return self.definition(network, **arguments)

    def worked(self, network: Any, value: Any, arguments: Mapping[str, Any]) -> Iterable[Block]:
        """Return the `working`, if there is one, under the network's clamp."""
        if self.working is None:
            return ()
        if not self._is_on_free_part(network):
            return self.working(network, value, **arguments)
        part, narrow = self._free_part(network, arguments)
        steps = self.working(part, with_states(network.narrowed, value), **narrow)
        return [General([held_as_inputs(part)]), *in_full(network, steps)]

    def remarked(self, network: Network, arguments: Mapping[str, Any]) -> Text | None:
        """Return the `remark`, if there is one, under the network's clamp."""
        if not (self._is_on_free_part(network) and callable(self.remark)):
            return self.phrased(self.remark, network, arguments)
        remark = self.phrased(self.remark, *self._free_part(network, arguments))
        return remark and in_style(remark, clamp=network.conventions.clamp)

    def _is_on_free_part(self, network: Network) -> bool:
        return bool(network.conventions.clamp) and "clamp" in self.conventions

    def _free_part(self, network: Any, arguments: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        """Return the smaller network, and the arguments as it takes them."""
        is_of_energy = Quantity.ENERGY in self.computed_from and self.gives not in _SET_BY_FIELDS
        narrow = narrowed(network, arguments)
        if "unit" in narrow:
            narrow["unit"] = network.free_index(narrow["unit"])
        return network.free_part(same_energy=is_of_energy), narrow

    def is_required(self, argument: Argument) -> bool:
        return self.parameters[argument.name].default is inspect.Parameter.empty

    def help_on(self, argument: Argument) -> str:
        """Return an argument's help, with what this ask does in its absence."""
        if self.is_required(argument):
            return f"{argument.help} Required."
        default = self.parameters[argument.name].default
        if default is None or default is False or "default" in argument.help:
            return argument.help
        return f"{argument.help} By default {str(default).lower()}."

    def read_arguments(self, raw: Mapping[str, Any], network: Network) -> dict[str, Any]:
        given, values = read_keys(raw, (argument.name for argument in self.arguments)), {}
        for argument in self.arguments:
            if argument.name in given:
                with located(argument.name):
                    values[argument.name] = argument.read(given[argument.name], network)
            elif self.is_required(argument):
                raise InputError(f"{self.name} needs '{argument.name}'. {argument.help}")
        return values

    def kind_of(self, value: object) -> Kind:
        return self.value(value) if callable(self.value) else self.value

    def phrased(
        self, phrasing: Phrasing, network: Network, arguments: Mapping[str, Any]
    ) -> Text | None:
        """Return the `wording`, the `terms` or the `remark` for these arguments, if any."""
        if callable(phrasing):
            return phrasing(network, **arguments)
        shown = self.shown_arguments(network, arguments)
        choices = [phrasing] if isinstance(phrasing, Message) else phrasing
        return next((x.filled(**shown) for x in choices if x.open_holes <= shown.keys()), None)

    def shown_arguments(self, network: Network, arguments: Mapping[str, Any]) -> dict[str, object]:
        """Return the arguments in force, defaults included, as a sentence names them."""
        shown = {}
        for argument in self.arguments:
            value = arguments.get(argument.name, self.parameters[argument.name].default)
            if value is not None and value is not False:
                shown[argument.name] = argument.shown(value, network)
        return shown


def ask(
    value: Kind | Callable[[Any], Kind],
    *arguments: Argument,
    networks: tuple[str, ...] = ("hopfield",),
    conventions: tuple[str, ...] = (),
    symbolic: bool = False,
    gives: Quantity | None = None,
    computed_from: tuple[Quantity, ...] = (),
    traits: tuple[Trait, ...] = (),
    wording: Phrasing,
    terms: Phrasing = (),
    remark: Phrasing = (),
    working: Callable[..., Iterable[Block]] | None = None,
) -> Callable[[Function], Function]:
    """Enter a function in the catalogue, under its own name. `Ask` explains the traits."""

    def register(function: Function) -> Function:
        entry = Ask(
            function.__name__,
            function,
            value,
            arguments,
            networks=networks,
            conventions=conventions,
            symbolic=symbolic,
            gives=gives,
            computed_from=computed_from,
            traits=traits,
            wording=wording,
            terms=terms,
            remark=remark,
            working=working,
        )
        REGISTERED.update({(entry.name, kind): entry for kind in networks})
        return function

    return register
