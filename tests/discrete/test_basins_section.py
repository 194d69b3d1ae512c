import numpy as np
from hypothesis import given

import hopmap
from hopmap.asks.report import left_out
from hopmap.discrete.dynamics.report import basins_section
from hopmap.errors import LimitError
from hopmap.text.document import Table
from hopmap.text.formats import Document
from hopmap.text.style import Locale, Style
from hopmap.text.values import as_text
from tests import chain_oracle as slow
from tests.strategies import UPDATES, nets


def section(**keys):
    network = hopmap.Hopfield(**keys)
    blocks = basins_section(network)
    tables = {
        str(block.title): [[*map(as_text, row)] for row in block.rows]
        for block in blocks
        if isinstance(block, Table)
    }
    return " ".join(Document(blocks).render().split()), tables


def test_one_pattern_shares_the_starts_with_its_negative():
    text, tables = section(units="bipolar", patterns=["+++"])
    assert tables["Basins"] == [
        ["---", "negative of pattern 1", "4", "1/2"],
        ["+++", "pattern 1", "4", "1/2"],
    ]
    assert "in a spurious state with 1/2. Of that, the patterns' negatives take 1/2." in text
    curve = [["0", "1"], ["1", "1"], ["2 or more", "0"], ["radius", "1"]]
    assert tables["Recall against noise"] == curve


def test_cycles_are_not_counted_as_spurious_states():
    text, tables = section(units="bipolar", patterns=["++"], update="synchronous")
    assert "2 fixed points. There is 1 cycle, of length 2." in text
    assert "probability 1/4, and in a spurious state with 1/4" in text
    assert tables["Basins"][0] == ["{-+, +-}", "cycle of length 2", "2", "1/2"]


def test_many_attractors_are_summarised():
    _, tables = section(units="binary", weights=np.zeros((6, 6), int))
    assert tables["Basins"][-1] == ["48 more", "", "", "3/4"]


def test_a_large_net_gets_the_limit_and_the_first_flips():
    text, tables = section(units="bipolar", patterns=["+" * 40])
    assert "the limit is 21 units" in text
    assert tables["Recall against noise"][-1] == ["radius", "≥2"]


@given(nets(updates=UPDATES))
def test_every_small_net_gets_a_row_for_each_attractor(net):
    _, tables = section(**net.keys(), patterns=[net.text(net.states()[-1])])
    assert len(tables["Basins"]) == len(slow.attractors(net))
    assert ("Recall against noise" in tables) == net.is_stable(net.states()[-1])


def test_the_reason_for_leaving_out_is_not_english_in_another_language():
    text = left_out(LimitError("Too many rows.")).text
    assert "Too many rows." in as_text(text)
    assert "Too many rows." not in as_text(text, Style(locale=Locale("cs")))
