"""The figures of a sheet: those that its questions name, and those that it adds by itself."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.asks.ask import Trait
from hopmap.asks.question import Evaluation, Problem
from hopmap.course.papers.contents import Item
from hopmap.errors import HopmapError, located
from hopmap.figures import graphviz
from hopmap.figures.catalogue import VIEWS
from hopmap.figures.figure import Figure
from hopmap.figures.views import draw
from hopmap.networks.network import Network
from hopmap.text.languages import Locale

_LARGEST_DRAWN = {"network": 6, "map": 4, "cube": 4}


class Drawings:
    """Draws one problem's figures. `notices` say why some are missing."""

    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self.notices: set[str] = set()

    def shown_with(self, item: Item, truth: Evaluation) -> Item:
        """Return a question with its own figure, at its temperature and under its conventions."""
        question = truth.question
        if not question.figure:
            return item
        problem = Problem(network=truth.network, questions=(question,), locale=self._locale)
        options: dict[str, Any] = {"footer": False}
        if {"temperature", "temperatures"} & set(VIEWS[question.figure].options):
            options["temperature"] = truth.arguments.get("temperature")
        with located(f"question {question.id}: figure"):
            full = draw(problem, question.figure, **options)
            empty = (
                draw(problem, question.figure, blank=True, **options) if question.blank else full
            )
        return replace(item, figures=[full], exercises=[empty])

    def if_small(self, network: Network, view: str, **options: Any) -> list[Figure]:
        is_small = getattr(network, "size", 0) <= _LARGEST_DRAWN[view]
        if network.kind not in VIEWS[view].kinds or network.symbols or not is_small:
            return []
        try:
            figure = draw(
                Problem(network=network, locale=self._locale), view, footer=False, **options
            )
            graphviz.require()
        except graphviz.NoGraphvizError as error:
            self.notices.add(f"The sheet has no figures. {error}")
            return []
        except HopmapError:  # The view does not suit this network.
            return []
        return [figure]

    def closing_map(self, truths: Sequence[Evaluation], view: str) -> list[Figure]:
        """Return the transitions that the first question on the dynamics is about, if any is."""
        for truth in truths:
            temperature = truth.temperatures[0]
            is_dynamic = {"tie", "firing"} & set(truth.convention_keys)
            rests_on_weights = Trait.WITHOUT_WEIGHTS not in truth.ask.traits
            if is_dynamic and rests_on_weights and isinstance(temperature, Fraction):
                return self.if_small(truth.network, view, temperature=temperature)
        return []
