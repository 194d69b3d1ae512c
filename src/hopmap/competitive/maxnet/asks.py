"""Asks of a MAXNET, which a Hamming net answers too."""

from typing import Any

from hopmap.asks.arguments import PROBE, STEPS, Argument
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import ListOf
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet import competition, growth
from hopmap.competitive.maxnet.kinds import (
    ACTIVATION,
    ACTIVATIONS,
    WINNER,
    GrowthKind,
    Iterations,
    RangeKind,
    Steps,
    read_unit,
)
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.networks.parameters import read_numbers
from hopmap.read.numbers import read_whole


def _read_start(raw: object, network: Maxnet) -> Scores:
    return read_numbers(raw, network.competitors if isinstance(network, Hamming) else None)


def _warning(network: Maxnet, **arguments: Any) -> str:
    return competition.winner(network, **arguments).warning


START = Argument("start", "The starting values, one per unit, such as '0.3 0.5 0.7'.", _read_start)
RIVAL = Argument("unit", "A unit, by its number from 1 or by its name.", read_unit)
SIZE = Argument("size", "The number of units.", lambda raw, _: read_whole(raw, least=1))


def _asks(kind: str, *source: Argument) -> list[Ask]:
    """`source` are the arguments that give the activations at step 0."""
    shared: dict[str, Any] = {"conventions": ("score", "clip"), "networks": (kind,)}
    return [
        Ask(
            "activations",
            competition.activations,
            lambda value: ACTIVATIONS if isinstance(value, list) else ACTIVATION,
            "The activations after some steps, or that of one unit.",
            (*source, STEPS, RIVAL),
            wording="Run the network from [the input {state}|the start {start}|its inputs]. What is"
            " the activation of [unit {unit}|each unit] after {steps:step}?",
            **shared,
        ),
        Ask(
            "iterations",
            competition.iterations,
            Iterations(ACTIVATIONS),
            "The table of activations from step 0; by default to the step that decides.",
            (*source, STEPS),
            wording="Run the network from [the input {state}|the start {start}|its inputs], and "
            "tabulate the activations [for {steps:step}|until at most one is positive].",
            terms="Give a row per step, from step 0, exact or with at least {decimals:decimal}.",
            **shared,
        ),
        Ask(
            "winner",
            competition.winner,
            WINNER,
            "The unit with the largest start, or a tie; it warns if the iteration would fail.",
            source,
            remark=_warning,
            wording="Which unit wins from [the input {state}|the start {start}|its inputs]?",
            terms="Give the number of the unit that starts highest, or answer tie.",
            **shared,
        ),
        Ask(
            "steps_to_winner",
            competition.steps_to_winner,
            Steps(),
            "The fewest steps until at most one activation is positive, or never.",
            source,
            remark=competition.ending_remark,
            wording="Run the network from [the input {state}|the start {start}|its inputs]. After "
            "how many steps is at most one activation positive?",
            terms="Give the least such number, or answer never.",
            **shared,
        ),
        Ask(
            "closed_form",
            growth.closed_form,
            lambda value: ListOf(GrowthKind()) if isinstance(value, list) else GrowthKind(),
            "Without clipping, each activation (or one) as a formula in the step k.",
            (*source, RIVAL),
            wording="Run the network from [the input {state}|the start {start}|its inputs], without"
            " clipping. Give the activation of [unit {unit}|each unit] after k steps.",
            terms="Write a formula in k, like 2*(1/2)^k + 3^k.",
            **shared,
        ),
        Ask(
            "epsilon_range",
            growth.epsilon_range,
            RangeKind(),
            "The range of ε for which the largest of any inputs from 0 up wins.",
            (SIZE,),
            remark=growth.epsilon_warning,
            conventions=("clip",),
            networks=(kind,),
            wording="For which ε does the largest of [{size}|the] non-negative inputs always win?",
            terms="Give the whole range, like 0 < ε ≤ 2.",
        ),
    ]


ASKS = [*_asks("maxnet", START), *_asks("hamming", PROBE, START)]
