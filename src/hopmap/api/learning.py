"""Learning, unlearning and the comparison of rules, as Python functions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, overload

from hopmap.api.asks import MatrixLike, NetworkLike, NumberLike
from hopmap.api.sources import names_a_problem, one_problem
from hopmap.asks.arguments import read_digits
from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.problems import network_from
from hopmap.discrete.build import PATTERN_KEYS, with_patterns
from hopmap.discrete.learning import rules
from hopmap.discrete.learning.report import (
    Learning,
    RulesCompared,
    comparison_report,
    dreams_report,
    expected_report,
    rule_report,
)
from hopmap.discrete.learning.unlearning import RATE
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.report import TRAINING_KEYS, Training, training_report
from hopmap.errors import InputError
from hopmap.networks.build import read_key, vary
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name, read_keys
from hopmap.read.numbers import has_decimals, read_whole
from hopmap.read.states import implied_coding, read_states


@overload
def learn(
    source: NetworkLike | MatrixLike,
    rule: str,
    *,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> Learning: ...
@overload
def learn(
    source: NetworkLike | MatrixLike,
    rule: None = None,
    *,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> Learning | RulesCompared: ...
def learn(
    source: NetworkLike | MatrixLike,
    rule: str | None = None,
    *,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> Learning | RulesCompared:
    """Trace a learning rule or, if neither `rule` nor the network names one, compare them all.

    Parameters
    ----------
    source
        Patterns, or a network or a problem that has some. Weights that it was given are where the
        delta rule and Kinzel's method start.
    rule
        ``hebb``, ``raw``, ``covariance``, ``projection``, ``storkey``, ``delta``, ``kinzel`` or
        ``boltzmann``.
    digits, language
        The decimals of rounded values in the report, and its language; by default the problem's.
    keys
        `start`, `step`, `passes`, `seed`, `activity`, `store`, `add` and conventions; with
        patterns, any key of a network. Boltzmann learning takes `data` (by default a question's,
        or the patterns), `epochs` (100), `rate` (0.1), `decimals` (6) and `temperature` (1).

    Returns
    -------
    A report that prints itself. Of one rule, its `network` is the result.

    Examples
    --------
    >>> learn(["010", "111"], "delta").network.thresholds
    (Fraction(1, 1), Fraction(-2, 1), Fraction(1, 1))
    """
    if plain_name(rule) == "boltzmann":
        return _trained(source, keys, digits, language)
    problem, keys = _problem(source, keys, language)
    network, settings = _prepared(problem, keys, needs_weights=False)
    if rule is None and network.recipe and network.recipe.is_named:
        rule = network.recipe.rule
    if rule is None:
        return compare_rules(problem, digits=digits, **keys)
    plan = _plan(network, {**settings, "rule": rule})
    before = replace(plan, weights=rules.starting_weights(plan), recipe=None)
    if network.recipe is None and rules.recipe_of(plan).start is None:
        before = network
    return rule_report(before, plan, plan.style(read_digits(digits), problem.locale))


def _trained(
    source: object, keys: dict[str, Any], digits: int | None, language: str | None
) -> Training:
    own = {key: keys.pop(key) for key in TRAINING_KEYS if key in keys}
    problem, keys = _problem(source, keys, language)
    network = problem.network
    if network.kind != "rbm" or keys:
        network, settings = _prepared(problem, keys)
        if settings:
            raise InputError(f"{min(settings)}: Boltzmann learning starts from the given weights.")
    style = network.style(read_digits(digits), problem.locale)
    return training_report(network, own, style, problem.questions)


def compare_rules(
    source: NetworkLike | MatrixLike,
    *,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> RulesCompared:
    """Compare every rule on the patterns: those kept, the spurious states and the margin.

    The arguments are those of `learn`.

    Returns
    -------
    A report that prints itself. Its `outcomes` hold the figures and the network of each rule.

    Examples
    --------
    >>> outcomes = compare_rules(["++++--", "+++-+-", "++-++-"]).outcomes
    >>> outcomes["hebb"].kept, outcomes["projection"].kept
    (0, 3)
    """
    problem, keys = _problem(source, keys, language)
    network, settings = _prepared(problem, keys, needs_weights=False)
    style = network.style(read_digits(digits), problem.locale)
    return comparison_report(_plans(network, settings), style)


def unlearn(
    source: NetworkLike | MatrixLike,
    steps: int | str | None = None,
    *,
    rate: NumberLike | None = None,
    starts: MatrixLike | None = None,
    seed: int | str | None = None,
    expected: bool = False,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> Learning:
    """Weaken the states that runs reach, by Δw_ij = −rate·s_i·s_j. The result is `.network`.

    Parameters
    ----------
    source
        A network, a problem, or patterns for Hebb's rule.
    steps
        How many runs; by default one for each of `starts`, or else one.
    rate
        0.1 by default.
    starts, seed
        The states that the runs start from, in turn; without them, `seed` draws the starts.
    expected
        Let each step add the exact mean change over all starts.
    digits, language
        The decimals of rounded values in the report, and its language; by default the problem's.
    keys
        Conventions; with patterns, any key of a network.

    Examples
    --------
    >>> unlearn(["+-"], starts=["+-"], rate="1/4").network.weights
    [[0, -3/4],
     [-3/4, 0]]
    """
    problem, keys = _problem(source, keys, language)
    network, settings = _prepared(problem, keys)
    if settings:
        raise InputError(f"{min(settings)}: it belongs to a rule. Give it to the network.")
    named = {"steps": steps, "rate": rate, "starts": starts, "seed": seed}
    given = read_keys(named, named)
    epsilon = read_key(given, "rate", rules.read_step) or RATE
    states = read_key(given, "starts", read_states, network.units, network.size) or []
    count = read_key(given, "steps", read_whole, 1) or len(states) or 1
    network = replace(network, decimal=network.decimal or rate is None or has_decimals(rate))
    style = network.style(read_digits(digits), problem.locale)
    if not expected:
        dice = read_key(given, "seed", read_whole) or 0
        return dreams_report(network, epsilon, count, states, dice, style)
    if states or seed is not None:
        key = "starts" if states else "seed"
        raise InputError(f"{key}: the expected step is over all starts. Give one of the two.")
    return expected_report(network, epsilon, count, style)


def _problem(
    source: object, keys: Mapping[str, Any], language: str | None
) -> tuple[Problem, dict[str, Any]]:
    """Return `source` under the keys that are a network's, and the keys that are left."""
    given = {key: value for key, value in keys.items() if value is not None}
    if idle := [key for key in TRAINING_KEYS if key in given]:
        raise InputError(f"{idle[0]}: it is for the rule boltzmann. Name that, or leave it out.")
    left = {key: given.pop(key) for key in (*rules.KEYS[1:], *PATTERN_KEYS) if key in given}
    if isinstance(source, str | PathLike) and names_a_problem(source):
        source = one_problem(source)
    if isinstance(source, Network | Problem | ProblemSet):
        problem = one_problem(source)
        problem = replace(problem, network=vary(problem.network, given))
    else:
        implied = None if isinstance(source, Path) else implied_coding(source)
        network, _ = network_from({"units": implied, "patterns": source, **given}, Path())
        problem = Problem(network=network)
    return problem.written_in(language), left


def _prepared(
    problem: Problem, keys: Mapping[str, Any], needs_weights: bool = True
) -> tuple[Hopfield, dict[str, Any]]:
    """Return the network with the patterns that `keys` choose, and the settings of a rule.

    Unless the job `needs_weights`, the network's old rule does not learn the new patterns.
    """
    choice = {key: value for key, value in keys.items() if key in PATTERN_KEYS}
    settings = {key: value for key, value in keys.items() if key not in choice}
    network = problem.network
    if not isinstance(network, Hopfield):
        raise InputError(f"these rules are for a Hopfield net, not a {network.kind} network.")
    network.require_numbers()
    if needs_weights:
        network = with_patterns(network, choice)
    elif choice:
        chosen = with_patterns(replace(network, recipe=None), choice)
        network = replace(chosen, recipe=network.recipe)
    # Whatever made the energy function, learning changes it.
    return Hopfield(**{x.name: getattr(network, x.name) for x in fields(Hopfield)}), settings


def _plans(network: Hopfield, settings: dict[str, Any]) -> list[Hopfield]:
    """Return a plan for each rule that is compared, with those of the settings that it takes."""
    activity = settings.pop("activity", None)
    kinzel = {key: value for key, value in settings.items() if key != "passes"}
    own = {"delta": settings, "kinzel": kinzel, "covariance": {"activity": activity}}
    # At an activity of 1/2 the covariance rule is Hebb's, so it joins in only on request.
    names = [rule for rule in rules.RULES if rule != "covariance" or activity is not None]
    return [_plan(network, {"rule": rule, **own.get(rule, {})}) for rule in names]


def _plan(network: Hopfield, keys: dict[str, Any]) -> Hopfield:
    """Return `network` with the recipe of `keys`, and as it was before any rule had run."""
    rules.patterns_of(network)
    rule, old = read_key(keys, "rule", rules.read_rule), network.recipe
    thresholds = old.thresholds if old and old.rule == "delta" else network.thresholds
    inherited = rules.keys_of(old) if old and old.rule == rule else {}
    if old is None and rule in rules.RULES_WITH_A_START:
        inherited = {"start": network.weights}
    if "seed" in keys:
        inherited.pop("start", None)
    recipe = rules.read_recipe(inherited | keys, network.size, thresholds)
    decimal = network.decimal or has_decimals(keys) or recipe.start == "gaussian"
    return replace(network, recipe=recipe, thresholds=thresholds, decimal=decimal)
