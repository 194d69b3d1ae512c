"""How the questions about chance and learning are put, and what is said beside their values."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from hopmap.discrete.dynamics.updates import ONE, ZERO, Temperature
from hopmap.discrete.dynamics.working import temperature_heading
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.laws import BoltzmannLaw, Caveat, Law, law_temperature
from hopmap.discrete.temperature.learning import Data, visible_part
from hopmap.discrete.temperature.markov_chain import departures, long_run, surely_boltzmann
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

EACH_IN_TURN = say("Each unit in turn takes one number $r$.")
ON_IF_BELOW = say("The unit is on if $r$ is below its probability to be on, and otherwise off.")
ON = say_as("unit", "on")

DIVERGENCE_TERMS = say(
    "The divergence is $D = Σ_v P(v)·ln(P(v)/Q(v))$, where $P$ is the distribution of the data "
    "and $Q$ the long run of the visible units."
)
_CHANGES = {
    "weights": math("Δw_(ij)"),
    "biases": math("Δb_i"),
    "visible_biases": math("Δa_i"),
    "hidden_biases": math("Δb_j"),
}
MEANS = {"weights": math("s_i s_j"), "biases": math("s_i")}

_CAVEATS = {
    Caveat.ASYMMETRY: say("The weights are not symmetric."),
    Caveat.SELF_CONNECTIONS: say("Some units are connected to themselves."),
    Caveat.SYNCHRONOUS: say("All units are updated at once."),
    Caveat.REAL_CHAIN: say("So the Boltzmann law is not assured, and this solves the real chain."),
    Caveat.DOUBLED: say("With this rule, bipolar units obey the Boltzmann law at $2T$."),
    Caveat.SPLIT: say(
        "The states fall into classes that no run leaves, and the Boltzmann law holds "
        "only within each."
    ),
    Caveat.DEPENDS_ON_START: say(
        "The long run depends on the start; this is from a uniform start."
    ),
    Caveat.MAY_CYCLE: say("Where runs cycle, it is the share of the time."),
}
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


partition_question = at_temperature(say("Compute the partition function $Z$."))
log_partition_question = at_temperature(say("Compute $ln Z$."))
entropy_question = at_temperature(say("What is the entropy of the long-run distribution?"))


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
    sentence = say("The probabilities rest on the standard energy, {formula}.")
    return sentence.filled(formula=network.energy_formula("standard"))


def partition(network: Hopfield, temperature: Temperature) -> Text | None:
    """Say where e^(−E/T)/Z is not what it is usually taken for."""
    sentences = [_standard_energy(network), *map(_CAVEATS.get, departures(network))]
    if departures(network):
        sentences.append(say("So $e^(-E/T)/Z$ need not be the long-run probability."))
    elif law_temperature(network, temperature) != temperature:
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


def mean_energy_question(temperature: Temperature, energy: Text) -> Text:
    question = say("What is the long-run mean of ${energy}$?", energy=energy)
    return together(_temperature(temperature), question)


def long_run_terms(network: Hopfield, temperature: Temperature, **_: object) -> Text | None:
    if temperature != 0 and surely_boltzmann(network):
        return None
    return say("If the long run depends on the start, take a uniform start.")


def about_law(law: Law) -> Text | None:
    """Say which law a long run obeys, unless it is simply Boltzmann's at T."""
    return _any_of(*map(_CAVEATS.get, law.caveats))


def about_long_run(
    network: Hopfield, temperature: Temperature = ONE, given: State | None = None, **_: object
) -> Text | None:
    law = long_run(network, temperature)
    sentences = [about_law(law)]
    if given and not isinstance(law, BoltzmannLaw):
        sentences.append(say("What is given is a condition on that long run: it clamps no unit."))
    return _any_of(*sentences, _standard_energy(network))


def entropy_unit(bits: bool) -> Text:
    if bits:
        return say("The entropy is in bits.")
    return say("The entropy is in nats, with the natural logarithm.")


def entropy_terms(network: Hopfield, temperature: Temperature, bits: bool = False) -> Text:
    return together(entropy_unit(bits), long_run_terms(network, temperature))


def entropy(network: Hopfield, temperature: Temperature, bits: bool = False) -> Text:
    return together(entropy_unit(bits), about_long_run(network, temperature))


def start(state: State | None) -> Text:
    return say("The network starts in the state {state}.", state=state) if state else _UNIFORM_START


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
    return together(question.filled(state=state, at=_at(temperature)), _given_numbers(numbers))


def _given_numbers(numbers: Sequence[Fraction] | None) -> Text | None:
    sentence = say("Use these random numbers in turn: {numbers}.")
    return sentence.filled(numbers=joined(map(decimal, numbers))) if numbers else None


def use_of_numbers(network: Hopfield, seed: int | None = None, **_: object) -> Text:
    """Say how a sampled run uses its random numbers."""
    if network.conventions.update == "sequential":
        takes = EACH_IN_TURN
    elif network.conventions.update == "synchronous":
        takes = say("In each step every unit, from the first on, takes one number $r$.")
    elif network.whole.held:
        takes = say(
            "Each update takes two numbers: $u$ picks the free unit in place $⌊{size}·u⌋ + 1$, and "
            "then comes $r$.",
            size=len(network.free),
        )
    else:
        takes = say(
            "Each update takes two numbers: $u$ picks unit $⌊{size}·u⌋ + 1$, and then comes $r$.",
            size=network.size,
        )
    if network.conventions.firing == "metropolis":
        rule = say("The unit flips if $r$ is below its probability to flip.")
    else:
        rule = ON_IF_BELOW
    always = say("A number is taken even where the outcome is certain.")
    return together(takes, rule, always, about_seed(seed))


def about_seed(seed: int | None) -> Text | None:
    source = say("The numbers are those of Python's random.Random({seed}).", seed=str(seed))
    return None if seed is None else source


def shown_data(data: Data) -> Text:
    if isinstance(data, dict):
        return joined(math("P({v}) = {p}", v=visible_part(v), p=p) for v, p in data.items())
    return joined(map(visible_part, data))


def the_data(data: Data) -> Text:
    return say("The data are {data}.", data=shown_data(data))


def divergence_question(network: object, data: Data, temperature: Fraction = ONE) -> Text:
    question = say("Compute their divergence from the network at $T = {t}$.")
    return together(the_data(data), question.filled(t=decimal(temperature)))


def step_question(
    network: object,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
    k: int | None = None,
    numbers: Sequence[Fraction] | None = None,
    **_: object,
) -> Text:
    if k is None:
        question = say("Compute each {change} of one exact step of learning.")
    else:
        question = say("Compute each {change} of contrastive divergence with $k = {k}$.", k=k)
    setting = say("Let $T = {t}$ and $η = {rate}$.")
    return together(
        the_data(data),
        setting.filled(t=decimal(temperature), rate=decimal(rate)),
        question.filled(change=_CHANGES[of]),
        _given_numbers(numbers),
    )


def step_rule(of: str, mean: Text, is_exact: bool = True) -> Text:
    """Define the step of the parameters `of`, which learn from the `mean` of this product."""
    formula = math("{change} = η(⟨{x}⟩^+ - ⟨{x}⟩^-)", change=_CHANGES[of], x=mean)
    phases = say(
        "A mean $⟨x⟩^+$ has the visible units clamped to the data, and $⟨x⟩^-$ has all units free."
    )
    rule = say("With the rate $η$, the step is {formula}.", formula=formula)
    return together(rule, phases) if is_exact else rule


def step_terms(network: Hopfield, of: str = "weights", **_: object) -> Text:
    if of == "biases" and any(network.thresholds):
        return together(step_rule(of, MEANS[of]), say("A threshold changes by $Δθ_i = -Δb_i$."))
    return step_rule(of, MEANS[of])


def step_remark(
    network: Hopfield, temperature: Fraction = ONE, of: str = "weights", **_: object
) -> Text:
    return together(step_terms(network, of), about_long_run(network, temperature))
