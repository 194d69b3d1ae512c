"""How the questions about chance are put, and what is said beside their values."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from hopmap.discrete.dynamics.updates import ZERO, Temperature
from hopmap.discrete.dynamics.working import temperature_heading
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import ONE, BoltzmannLaw, Departure, Law
from hopmap.discrete.temperature.long_run import (
    departures,
    effective_temperature,
    long_run,
    surely_boltzmann,
)
from hopmap.discrete.temperature.sampling import Schedule
from hopmap.exact.states import State
from hopmap.text.formula import decimal, math
from hopmap.text.message import joined, listed, say, say_as, say_count, together
from hopmap.text.values import Text

COURSES = {
    "annealing": say("annealing"),
    "equilibrium": say("equilibrium"),
    "quench": say("quench"),
}
"""The labels of `Checkpoint.laws`."""

DOUBLED = say("With this rule, bipolar units obey the Boltzmann law at $2T$.")
ON_IF_BELOW = say("The unit is on if $r$ is below its probability to be on, and otherwise off.")
ON = say_as("unit", "on")

_DEPARTURES = {
    Departure.ASYMMETRY: say("The weights are not symmetric."),
    Departure.SELF_CONNECTIONS: say("Some units are connected to themselves."),
    Departure.SYNCHRONOUS: say("All units are updated at once."),
}
_STANDARD_ENERGY = say("The probabilities rest on the standard energy, {formula}.")
_START = say("The network starts in the state {state}.")
_UNIFORM_START = say("The network starts in a state that is chosen uniformly at random.")


def _any_of(*sentences: Text | None) -> Text | None:
    return together(*sentences) if any(sentences) else None


def _temperature(temperature: Temperature) -> Text:
    if isinstance(temperature, Fraction):
        return say("Let $T = {temperature}$.", temperature=decimal(temperature))
    return say("Answer with a formula in $T$.")


def at_temperature(question: Text) -> Callable[..., Text]:
    """Return the wording of an ask whose only argument worth naming is the temperature."""
    return lambda network, temperature=ONE, **_: together(_temperature(temperature), question)


def stages(schedule: Schedule) -> Text:
    return joined(
        say_count("{n} step at $T = {t}$", "{n} steps at $T = {t}$", steps, t=decimal(temperature))
        for temperature, steps in schedule
    )


def _at(temperature: Temperature | tuple[Fraction, ...]) -> Text:
    """Return ``T = 0.25``, or several such, to follow the word "at"."""
    if isinstance(temperature, tuple):
        return listed(map(_at, temperature))
    return temperature_heading(temperature) if isinstance(temperature, Fraction) else math("T > 0")


def transition_question(
    network: Hopfield,
    state: State,
    to: State | None = None,
    temperature: Temperature = ZERO,
    steps: int = 1,
) -> Text:
    if steps == 1 and to:
        question = say("What is the probability that one step at {at} leads from {state} to {to}?")
    elif steps == 1:
        question = say(
            "What is the probability that one step at {at} leads from {state} to each state?"
        )
    elif to:
        question = say_count(
            "What is the probability that {n} step at {at} leads from {state} to {to}?",
            "What is the probability that {n} steps at {at} lead from {state} to {to}?",
            steps,
        )
    else:
        question = say_count(
            "What is the probability that {n} step at {at} leads from {state} to each state?",
            "What is the probability that {n} steps at {at} lead from {state} to each state?",
            steps,
        )
    form = None if isinstance(temperature, Fraction | tuple) else _temperature(temperature)
    return together(question.filled(state=state, to=to, at=_at(temperature)), form)


def partition_terms(network: Hopfield, **_: object) -> Text:
    return say(
        "Here $Z = Σ_s e^(-E(s)/T)$ over all states, with {formula}.",
        formula=network.energy_formula("standard"),
    )


def _standard_energy(network: Hopfield) -> Text | None:
    if network.conventions.energy_form == "standard":
        return None
    return _STANDARD_ENERGY.filled(formula=network.energy_formula("standard"))


def partition(network: Hopfield, temperature: Temperature) -> Text | None:
    """Say where e^(−E/T)/Z is not what it is usually taken for."""
    sentences = [_standard_energy(network), *map(_DEPARTURES.get, departures(network))]
    if departures(network):
        sentences.append(say("So $e^(-E/T)/Z$ need not be the long-run probability."))
    elif effective_temperature(network, temperature) != temperature:
        sentences.append(say("With this rule the long run takes $Z$ at $2T$, not this $Z$ at $T$."))
    return _any_of(*sentences)


def stationary_question(
    network: object,
    temperature: Temperature,
    state: State | Text | None = None,
    given: State | None = None,
    visible: bool = False,
) -> Text:
    if state:
        question = say("What is the long-run probability of {state}?", state=state)
    elif visible:
        question = say("What is the long-run probability of each state of the visible units?")
    else:
        question = say("What is the long-run probability of each state?")
    condition = say("It is given that the state is {given}.", given=given) if given else None
    return together(_temperature(temperature), condition, question)


def mean_energy_question(network: Hopfield, temperature: Temperature) -> Text:
    question = say("What is the long-run mean of ${energy}$?", energy=network.energy_symbol)
    return together(_temperature(temperature), question)


def long_run_terms(network: Hopfield, temperature: Temperature, **_: object) -> Text | None:
    if temperature != 0 and surely_boltzmann(network):
        return None
    return say("If the long run depends on the start, take a uniform start.")


def about_law(law: Law) -> Text | None:
    """Say which law a long run obeys, unless it is simply Boltzmann's at T."""
    caveats = law.caveats
    sentences: list[Text] = [_DEPARTURES[reason] for reason in caveats.departures]
    if caveats.departures:
        sentences.append(
            say("So the Boltzmann law is not assured, and this solves the real chain.")
        )
    if caveats.is_doubled:
        sentences.append(DOUBLED)
    if caveats.is_split:
        sentences.append(
            say(
                "The states fall into classes that no run leaves, and the Boltzmann law holds "
                "only within each."
            )
        )
    if caveats.classes > 1:
        sentences.append(say("The long run depends on the start; this is from a uniform start."))
    if caveats.may_cycle:
        sentences.append(say("Where runs cycle, it is the share of the time."))
    return _any_of(*sentences)


def about_long_run(
    network: Hopfield, temperature: Temperature, given: State | None = None, **_: object
) -> Text | None:
    law = long_run(network, temperature)
    sentences = [about_law(law)]
    if given and not isinstance(law, BoltzmannLaw):
        sentences.append(say("What is given is a condition on that long run: it clamps no unit."))
    return _any_of(*sentences, _standard_energy(network))


def _entropy_unit(bits: bool) -> Text:
    if bits:
        return say("The entropy is in bits.")
    return say("The entropy is in nats, with the natural logarithm.")


def entropy_terms(network: Hopfield, temperature: Temperature, bits: bool = False) -> Text:
    return together(_entropy_unit(bits), long_run_terms(network, temperature))


def entropy(network: Hopfield, temperature: Temperature, bits: bool = False) -> Text:
    return together(_entropy_unit(bits), about_long_run(network, temperature))


def start(state: State | None) -> Text:
    return _START.filled(state=state) if state else _UNIFORM_START


def about_start(network: Hopfield, state: State | None = None, **_: object) -> Text | None:
    return None if state else _UNIFORM_START


def annealing_question(
    network: Hopfield, schedule: Schedule, state: State | None = None, to: State | None = None
) -> Text:
    if to is None:
        question = say("What is the probability of each state after this schedule: {stages}?")
    else:
        question = say("What is the probability of {to} after this schedule: {stages}?", to=to)
    return together(start(state), question.filled(stages=stages(schedule)))


def sample_question(
    network: Hopfield,
    state: State,
    temperature: Temperature = None,
    steps: int | None = None,
    schedule: Schedule | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
) -> Text:
    if schedule:
        question = say(
            "Run the network from {state} through this schedule, and give the state after each "
            "update: {stages}.",
            stages=stages(schedule),
        )
    elif steps is None and numbers:
        question = say(
            "Run the network from {state} at {at}, and give the state after each update."
        )
    else:
        question = say_count(
            "Run the network from {state} for {n} step at {at}, and give the state after each "
            "update.",
            "Run the network from {state} for {n} steps at {at}, and give the state after each "
            "update.",
            1 if steps is None else steps,
        )
    return together(question.filled(state=state, at=_at(temperature)), given_numbers(numbers))


def given_numbers(numbers: Sequence[Fraction] | None) -> Text | None:
    sentence = say("Use these random numbers in turn: {numbers}.")
    return sentence.filled(numbers=joined(map(decimal, numbers))) if numbers else None


def use_of_numbers(network: Hopfield, seed: int | None = None, **_: object) -> Text:
    """Say how a sampled run uses its random numbers."""
    takes = {
        "random": say(
            "Each update takes two numbers: $u$ picks unit $⌊{size}·u⌋ + 1$, and then comes $r$.",
            size=network.size,
        ),
        "sequential": say("Each unit in turn takes one number $r$."),
        "synchronous": say("In each step every unit, from the first on, takes one number $r$."),
    }
    whole = getattr(network, "clamped", network)
    if whole.held:
        takes["random"] = say(
            "Each update takes two numbers: $u$ picks the free unit in place $⌊{size}·u⌋ + 1$, and "
            "then comes $r$.",
            size=len(whole.free),
        )
    if network.conventions.firing == "metropolis":
        rule = say("The unit flips if $r$ is below its probability to flip.")
    else:
        rule = ON_IF_BELOW
    always = say("A number is taken even where the outcome is certain.")
    return together(takes[network.conventions.update], rule, always, about_seed(seed))


def about_seed(seed: int | None) -> Text | None:
    source = say("The numbers are those of Python's random.Random({seed}).", seed=str(seed))
    return None if seed is None else source
