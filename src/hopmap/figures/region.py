"""The view `region`: where the design inequalities hold, in the plane of two parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice, pairwise

from matplotlib.patches import Polygon

from hopmap.discrete.design.family import Condition, Family, family_of, stability, values_of
from hopmap.discrete.design.forms import ONE, Form, Point, satisfies, value
from hopmap.discrete.design.results import Inequality, symbol
from hopmap.discrete.design.search import Design, design
from hopmap.discrete.design.tasks import Misfit, Task, task_of, unknowns_in
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError, located
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, Chart, Plot, Stroke
from hopmap.figures.drawing import INK, MID_BLUE, MID_ORANGE, ORANGE
from hopmap.figures.options import Options
from hopmap.figures.wording import Scale, Words, briefly, linear, state_name
from hopmap.networks.build import vary
from hopmap.read.lists import read_choice, read_items
from hopmap.read.states import read_states
from hopmap.text.formula import math
from hopmap.text.message import joined, listed, say

Corner = tuple[Fraction, Fraction]
Corners = list[Corner]

_MOST_UNITS = 8
"""Every other state is tried, to find where it is stable too."""
_MOST_PLANES = 45
_MOST_FIXED = 6
_PLOT = 400 + 300j


@dataclass(frozen=True)
class Plane:
    """The points that differ from `point` in the two unknowns `axes`, and the region among them."""

    axes: tuple[str, str]
    point: Point
    forms: Mapping[Condition, Form]

    def height(self, form: Form, corner: Corner) -> Fraction:
        return Fraction(value(form, {**self.point, **dict(zip(self.axes, corner, strict=True))}))

    def cut(self, corners: Corners, forms: Iterable[Form]) -> Corners:
        """Return the part of a convex polygon where the forms are positive (Sutherland-Hodgman)."""
        for form in forms:
            heights = [self.height(form, corner) for corner in corners]
            if max(heights) <= 0:
                return []
            ring, corners = [*zip(corners, heights, strict=True)], []
            for (a, at_a), (b, at_b) in pairwise([*ring, ring[0]]):
                if at_a >= 0:
                    corners.append(a)
                if at_a * at_b < 0:
                    share = at_a / (at_a - at_b)
                    corners.append((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
        return corners

    def within(self, xs: Corner, ys: Corner) -> Corners:
        frame = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
        return self.cut(frame, self.forms.values())

    @cached_property
    def corners(self) -> Corners:
        """The region, cut off where it runs far past every number in the inequalities."""
        far = 3 * max(abs(self.height(x, self.centre)) for x in self.forms.values())
        x, y = self.centre
        return self.within((x - far, x + far), (y - far, y + far))

    @property
    def centre(self) -> Corner:
        x, y = self.axes
        return Fraction(self.point[x]), Fraction(self.point[y])

    def sides(self, corners: Corners) -> Iterator[tuple[list[Condition], Corner, Corner]]:
        """Yield the sides of the region, each with the conditions that fail on it."""
        for a, b in pairwise([*corners, corners[0]]):
            failing = [
                condition
                for condition, form in self.forms.items()
                if self.height(form, a) == self.height(form, b) == 0
            ]
            if failing:
                yield failing, a, b


def draw(network: Hopfield, options: Options) -> Chart:
    if network.size > _MOST_UNITS:
        raise LimitError(f"The view 'region' shows up to {_MOST_UNITS} units. Ask for 'design'.")
    network = vary(network, {"strict": True})
    words, task = Words.of(network, options), task_of(network, _wanted(network, options))
    family = task.family
    forms = {x: family.form(x) for x in stability(*map(values_of, task.patterns))}
    own = _own_point(network, family, forms.values())
    plane = _plane(family, own or _some_point(task), forms, options.axes)
    across, up = (_scale(name, [x[k] for x in plane.corners]) for k, name in enumerate(plane.axes))
    xs, ys = ((Fraction(str(s.ends[0])), Fraction(str(s.ends[1]))) for s in (across, up))
    region = plane.within(xs, ys)
    others = (s for s in network.units.every_state(network.size) if s not in task.patterns)
    parts = {s: plane.cut(region, map(family.form, stability(values_of(s)))) for s in others}
    spurious = {state: part for state, part in parts.items() if part}
    wanted = words.some_of([state_name(network, state) for state in task.patterns])

    def paint(chart: Chart) -> None:
        plot = chart.plot(across, up, _PLOT)
        plot.axes.grid(True)
        plot.axes.set(xlim=across.ends, ylim=up.ends)
        plot.axes.tick_params(pad=7)
        plot.name(_fill(plot, region, MID_BLUE), say("stable: {states}", states=wanted))
        if patches := [_fill(plot, part, MID_ORANGE, "///") for part in spurious.values()]:
            plot.name(patches[0], say("also stable: {states}", states=words.some_of([*spurious])))
        for number, (failing, a, b) in enumerate(plane.sides(region)):
            state, unit, _ = condition = failing[0]
            pattern = network.units.state(x > 0 for x in state)
            reason = say("{state}, unit {unit}", state=pattern, unit=network.unit_label(unit))
            formula = Inequality.stating(condition, family).formula()
            label, stroke = (
                say("{name} ({remark})", name=formula, remark=reason),
                STROKES[number % len(STROKES)],
            )
            x, y = ([float(a[k]), float(b[k])] for k in (0, 1))
            plot.curve(label, x, y, stroke, marker="", linewidth=stroke.width + 0.8)
        if own:
            x, y = ([float(number)] for number in plane.centre)
            plot.curve(
                say("this network"), x, y, Stroke(INK, marker="o"), linestyle="", markersize=8
            )

    fixed = [
        words.equation(math("{x}", x=symbol(x)), Fraction(plane.point[x]))
        for x in family.names
        if x not in plane.axes
    ]
    notes: list[object] = []
    if fixed:
        held = say("Fixed: {values}.", values=joined(fixed))
        notes.append(briefly(held, say("Fixed: {values}.", values=listed(fixed, _MOST_FIXED))))
    notes.append(
        briefly(
            say("Stability is strict: the lines are not part of the region."), say("lines excluded")
        )
    )
    return Chart(
        paint, words, options, [*notes, words.reading_states(network), words.conventions(network)]
    )


def _wanted(network: Hopfield, options: Options) -> list[State]:
    """Return the states given, the patterns, a question's, or the strictly stable states."""
    asked = (q.arguments["patterns"] for q in options.questions if "patterns" in q.arguments)
    if raw := options.state or network.patterns or next(asked, None):
        with located("state"):
            return list(dict.fromkeys(read_states(raw, network.units, network.size)))
    if not network.symbols and (found := [State(m) for m in minima(network) if m.is_strict]):
        return found
    raise InputError("the view 'region' needs the states that must be stable. Give 'state'.")


def _own_point(network: Hopfield, family: Family, forms: Iterable[Form]) -> Point | None:
    """Return the network's own values, if it has them and they lie in the region."""
    if network.symbols or isinstance(point := unknowns_in(family_of(network), family), Misfit):
        return None
    return point if satisfies(point, forms) else None


def _some_point(task: Task) -> Point:
    if not isinstance(found := design(task.goal), Design):
        raise InputError(
            "no values make these states strictly stable, so the region is empty. "
            "Ask for 'design' to see why."
        )
    return {**found.values, ONE: 1}


def _plane(family: Family, point: Point, forms: Mapping[Condition, Form], raw: object) -> Plane:
    """Return the plane of the axes given, or else that in which the region has most sides."""
    if len(family.names) < 2:
        raise InputError("the view 'region' needs two unknowns. Ask for 'stable_intervals'.")
    if raw is not None:
        with located("axes"):
            names = [read_choice(item, family.names) for item in read_items(raw)]
            if len(set(names)) != 2 or len(names) != 2:
                raise InputError(f"give two different names, as in {','.join(family.names[:2])}.")
        return Plane((names[0], names[1]), point, forms)
    planes = (Plane(x, point, forms) for x in islice(combinations(family.names, 2), _MOST_PLANES))
    return max(planes, key=lambda plane: len(list(plane.sides(plane.corners))))


def _scale(name: str, values: Sequence[Fraction]) -> Scale:
    spare = (max(values) - min(values)) / 10
    return linear(math("{x}", x=symbol(name)), min(values) - spare, max(values) + spare)


def _fill(plot: Plot, corners: Corners, colour: str, hatch: str | None = None) -> Polygon:
    points = [(float(x), float(y)) for x, y in corners]
    patch = Polygon(points, facecolor=colour, edgecolor=ORANGE, hatch=hatch, linewidth=0)
    plot.axes.add_patch(patch)
    return patch
