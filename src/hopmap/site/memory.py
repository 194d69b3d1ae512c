"""The Memory screen. A picture is its pixels row by row, + for ink and - for none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.discrete.dynamics.experiments import noisy_copy, seeded_run
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State, distance
from hopmap.figures.wording import FigureWords, linear
from hopmap.networks.build import build
from hopmap.site.answers import Json
from hopmap.text.formula import rounded
from hopmap.text.message import say, say_as, say_count
from hopmap.text.style import Locale, Style

WORDS = {
    "title": say("Draw and recall"),
    "stored": say("Stored pictures"),
    "choose": say("Choose one to start from it."),
    "fish": say_as("name of a picture", "Fish"),
    "tree": say_as("name of a picture", "Tree"),
    "key": say_as("name of a picture", "Key"),
    "name": say("Name of the drawing"),
    "store": say_as("button", "Store my drawing"),
    "forget": say_as("button", "Forget"),
    "restore": say_as("button", "Bring back the first pictures"),
    "full": say("The memory is full. Forget a picture first."),
    "empty": say("Nothing is stored. Draw a picture and store it."),
    "canvas": say("The drawing. The arrow keys move, and the space bar draws or erases."),
    "drag": say("Drag to draw or erase."),
    "noise": say("Noise"),
    "new noise": say_as("button", "New noise"),
    "run": say_as("button", "Run"),
    "stop": say_as("button", "Stop"),
    "step": say_as("button", "Step"),
    "clear": say_as("button", "Clear"),
    "hint": say("Add noise or draw. Then run the net, and see what it recalls."),
    "energy": say_as("heading", "energy"),
    "falls": say("It never rises."),
    "overlap": say_as("heading", "overlap"),
    "overlap means": say("1 is the picture, −1 its negative."),
    "changes": say_as("axis: updates that changed a pixel", "changes"),
    "earlier": say("Earlier runs"),
    "rules": say(
        "The net has 100 units, each −1 or +1. Its weights follow Hebb's rule, divided by "
        "100, with no self-connections. Updates go row by row, and a field of 0 leaves a unit "
        "as it is."
    ),
}

_DIGITS = 2
"""Every energy and overlap of 100 units is exact with so many."""


def _network(pictures: Sequence[str]) -> Hopfield:
    keys = {"units": "bipolar", "scale": "1/N", "update": "sequential", "tie": "keep"}
    network = build({**keys, "patterns": list(map(State, pictures))})
    assert isinstance(network, Hopfield)
    return network


def noisy(language: str, pixels: str, flips: int, seed: int) -> str:
    return noisy_copy(_network([pixels]), State(pixels), flips, seed)


def recall(language: str, pictures: Sequence[Mapping[str, str]], start: str) -> Json:
    """Return a frame for the start and for each change of a pixel, the axes, and the ending."""
    network = _network([picture["pixels"] for picture in pictures])
    network = replace(network, labels=tuple(picture["name"] for picture in pictures))
    run, words = seeded_run(network, State(start)), FigureWords(Style(locale=Locale(language)))
    energies, overlaps = run.energies, run.overlaps

    def point(value: Fraction) -> Json:
        return {"y": float(value), "text": words(rounded(value, _DIGITS))}

    def axis(low: Fraction | int, high: Fraction | int, whole: bool = False) -> list[Json]:
        ticks = linear(say("energy $E$"), low, high, whole=whole, intervals=4).ticks
        return [{"y": y, "text": words(text)} for y, text in ticks.items()]

    def changed(state: State) -> str:
        count = distance(state, State(start))
        return words(say_count("{n} pixel changed", "{n} pixels changed", count))

    return {
        "frames": [
            {
                "pixels": state,
                "changed": changed(state),
                "energy": [point(energy)],
                "overlap": list(map(point, row)),
            }
            for state, energy, row in zip(run.states, energies, overlaps, strict=True)
        ],
        "axes": {
            "changes": axis(0, len(run.states) - 1, whole=True),
            "energy": axis(min(energies), max([Fraction(0), *energies])),
            "overlap": axis(-1, 1),
        },
        "ending": words(run.ending),
        "isPattern": run.states[-1] in network.patterns,
    }
