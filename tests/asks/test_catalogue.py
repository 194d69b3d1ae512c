import subprocess
import sys

from hopmap.asks.catalogue import every_ask


def test_no_two_asks_share_a_name_and_a_kind_of_network():
    """Otherwise the order in which modules are searched would decide between them."""
    pairs = [(ask.name, kind) for ask in every_ask() for kind in ask.networks]
    assert len(pairs) == len(set(pairs))


def test_checking_a_small_hopfield_net_imports_no_more_than_it_needs():
    script = (
        "import sys, hopmap; hopmap.check(hopmap.example('three-units-three-temperatures'));"
        "print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "hopmap.discrete.temperature.asks" in modules
    assert modules.isdisjoint(["hopmap.discrete.design.asks", "hopmap.discrete.bam.asks"])
    assert modules.isdisjoint(["sympy", "scipy", "networkx"])
