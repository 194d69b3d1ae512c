"""The view `region`: where the design inequalities hold, in the plane of two parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, cycle, islice, pairwise

import numpy as np
from matplotlib.patches import Polygon

from hopmap.discrete.design.family import (
    ONE,
    Assignment,
    Condition,
    Family,
    Form,
    Misfit,
    satisfies,
    stability,
)
from hopmap.discrete.design.inequalities import Inequality, symbol
from hopmap.discrete.design.search import Goal, Solution, find_design, goal_of
from hopmap.discrete.minima.classification import minima
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, LimitError, located
from hopmap.exact.states import State
from hopmap.figures.chart import STROKES, Chart, Plot, Stroke, house_style
from hopmap.figures.options import Options
from hopmap.figures.render.style import INK, MID_BLUE, MID_ORANGE, ORANGE
from hopmap.figures.wording import Brief, FigureWords, Scale, briefly, linear, with_remark
from hopmap.read.keys import read_choice
from hopmap.read.states import read_states
from hopmap.read.tables import read_items
from hopmap.text.formula import math
from hopmap.text.message import joined, say
from hopmap.text.values import Text

Corner = tuple[Fraction, Fraction]
CornerList = list[Corner]

_MOST_UNITS = 8
"""Every other state is tried, to find where it is stable too."""
_MOST_PLANES = 45
_PLOT = 400 + 300j


@dataclass(frozen=True)
class Plane:
    """The points that differ from `point` in the two unknowns `axes`, and the region among them."""

    axes: tuple[str, str]
    point: Assignment
    forms: Mapping[Condition, Form]

    def at(self, corner: Corner) -> Assignment:
        return {**self.point, **dict(zip(self.axes, corner, strict=True))}

    def height(self, form: Form, corner: Corner) -> Fraction:
        return Fraction(form.at(self.at(corner)))

    def cut(self, corners: CornerList, forms: Sequence[Form]) -> CornerList:
        """Return the part of a convex polygon that meets the forms, and is in the region.

        This is Sutherland and Hodgman's clipping. Weak inequalities may leave a line or a point.
        """
        for form in forms:
            heights = [self.height(form, corner) for corner in corners]
            if max(heights) < 0:
                return []
            ring, corners = [*zip(corners, heights, strict=True)], []
            for (a, at_a), (b, at_b) in pairwise([*ring, ring[0]]):
                if at_a >= 0:
                    corners.append(a)
                if at_a * at_b < 0:
                    share = at_a / (at_a - at_b)
                    corners.append((a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])))
        # If the middle lies on an excluded line, then so does all the rest.
        x, y = (Fraction(sum(values), len(corners)) for values in zip(*corners, strict=True))
        is_met = satisfies(self.at((x, y)), [*forms, *self.forms.values()])
        return list(dict.fromkeys(corners)) if is_met else []

    def within(self, xs: Corner, ys: Corner) -> CornerList:
        frame = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
        return self.cut(frame, list(self.forms.values()))

    @cached_property
    def corners(self) -> CornerList:
        """The region, cut off where it runs far past every number in the inequalities."""
        far = 3 * max(abs(self.height(x, self.centre)) for x in self.forms.values()) or 1
        x, y = self.centre
        return self.within((x - far, x + far), (y - far, y + far))

    @property
    def centre(self) -> Corner:
        x, y = self.axes
        return Fraction(self.point[x]), Fraction(self.point[y])

    def sides(self, corners: CornerList) -> dict[Condition, tuple[Corner, Corner]]:
        """Return the region's sides, each by a condition that bounds it: a strict one first."""
        bounds = [x for x, form in self.forms.items() if form.keys() & self.axes]
        bounds.sort(key=lambda condition: self.forms[condition].is_weak)
        sides = {}
        for side in pairwise([*corners, corners[0]]):
            for condition in bounds:
                is_on_it = not any(self.height(self.forms[condition], end) for end in side)
                if is_on_it and condition not in sides:
                    sides[condition] = side
                    break
        return sides


@house_style()
def draw(network: Hopfield, options: Options) -> Chart:
    if network.size > _MOST_UNITS:
        raise LimitError(f"The view 'region' shows up to {_MOST_UNITS} units. Ask for 'design'.")
    chart, goal = Chart(network, options), goal_of(network, _wanted(network, options))
    words, family = chart.words, goal.family
    forms = {x: family.form(x) for x in goal.required}
    own = _own_point(network, family, forms.values())
    plane = _plane(family, own or _some_point(goal), forms, options.axes)
    across, up = (_scale(name, [x[k] for x in plane.corners]) for k, name in enumerate(plane.axes))
    xs, ys = ((Fraction(str(s.ends[0])), Fraction(str(s.ends[1]))) for s in (across, up))
    region = plane.within(xs, ys)
    others = (s for s in network.units.every_state(network.size) if s not in goal.patterns)
    parts = {s: plane.cut(region, list(map(family.form, stability(s)))) for s in others}

    plot = chart.plot(across, up, _PLOT)
    plot.axes.grid(True)
    plot.axes.set(xlim=across.ends, ylim=up.ends)
    plot.axes.tick_params(pad=7)
    wanted = words.some_states(network, goal.patterns)
    plot.name(_fill(plot, region, MID_BLUE), say("stable: {states}", states=wanted))
    if spurious := {s: _fill(plot, part, MID_ORANGE, "///") for s, part in parts.items() if part}:
        label = say("also stable: {states}", states=words.some_states(network, spurious))
        plot.name(next(iter(spurious.values())), label)
    for (condition, side), stroke in zip(plane.sides(region).items(), cycle(STROKES)):
        state, unit, _ = condition
        reason = say("{state}, unit {unit}", state=state, unit=network.unit_label(unit))
        formula = Inequality.stating(condition, family).formula()
        x, y = np.array(side, float).T.tolist()
        side_name = with_remark(formula, reason)
        plot.curve(side_name, x, y, stroke, marker="", linewidth=stroke.width + 0.8)
    if own:
        x, y = map(float, plane.centre)
        plot.dot(say("this network"), x, y, Stroke(INK, marker="o"), 8)
    return chart.finished(*_notes(network, plane, family, words))


def _notes(
    network: Hopfield, plane: Plane, family: Family, words: FigureWords
) -> Iterator[Text | None]:
    fixed = [
        words.equation(math("{x}", x=symbol(name)), Fraction(plane.point[name]))
        for name in family.names
        if name not in plane.axes
    ]
    if fixed:
        yield Brief(say("Fixed: {values}.", values=joined(fixed)), in_full=True)
    if network.conventions.strict:
        strictness = say("Stability is strict: the lines are not part of the region.")
        yield from (briefly(strictness, say("lines excluded")), words.conventions(network))
    else:
        yield briefly(say("Only the lines with ≥ or ≤ are part of the region."))
        yield words.conventions(network, "tie")
    yield words.reading_states(network)


def _wanted(network: Hopfield, options: Options) -> list[State]:
    """Return the states given, the patterns, a question's, or the states that are stable now."""
    asked = (q.arguments["patterns"] for q in options.questions if "patterns" in q.arguments)
    if raw := options.state or network.patterns or next(asked, None):
        with located("state"):
            return list(dict.fromkeys(read_states(raw, network.units, network.size)))
    stable = [] if network.symbols else minima(network)
    if found := [State(m) for m in stable if m.is_strict or not network.conventions.strict]:
        return found
    raise InputError("the view 'region' needs the states that must be stable. Give 'state'.")


def _own_point(network: Hopfield, family: Family, forms: Iterable[Form]) -> Assignment | None:
    """Return the network's own values, if it has them and they lie in the region."""
    if network.symbols or isinstance(point := family.point_of(network), Misfit):
        return None
    return point if satisfies(point, forms) else None


def _some_point(goal: Goal) -> Assignment:
    """Return a design: a strict one if there is any, since that lies inside the region."""
    for each in (goal.strictly(), goal):
        if isinstance(found := find_design(each), Solution):
            return {name: Fraction(x, found.point[ONE]) for name, x in found.point.items()}
    raise InputError(
        "no values make these states stable, so the region is empty. Ask for 'design' to see why."
    )


def _plane(
    family: Family, point: Assignment, forms: Mapping[Condition, Form], raw: object
) -> Plane:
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
    return max(planes, key=lambda plane: len(plane.sides(plane.corners)))


def _scale(name: str, values: Sequence[Fraction]) -> Scale:
    spare = (max(values) - min(values)) / 10 or 1
    return linear(math("{x}", x=symbol(name)), min(values) - spare, max(values) + spare)


def _fill(plot: Plot, corners: CornerList, colour: str, hatch: str | None = None) -> Polygon:
    points = [(float(x), float(y)) for x, y in corners]
    patch = Polygon(points, facecolor=colour, edgecolor=ORANGE, hatch=hatch, linewidth=0)
    if len(corners) < 3:  # A line or a point has no area to fill.
        xs, ys = zip(*points, strict=True)
        plot.curve(None, xs, ys, Stroke(colour, marker="o", width=11), markersize=10)
    plot.axes.add_patch(patch)
    return patch
