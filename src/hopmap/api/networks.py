"""Networks from the keys of a problem file, given as Python arguments."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from hopmap.course.problems import network_from
from hopmap.networks.network import Network


def _constructor(kind: str, name: str, summary: str) -> Callable[..., Network]:
    def construct(**keys: Any) -> Network:
        return network_from({**keys, "kind": kind}, Path())[0]

    construct.__name__ = construct.__qualname__ = name
    construct.__doc__ = (
        f"Return {summary}\n\nIt takes the keys of a problem file's [network] table. Matrices and "
        "vectors may be lists, NumPy arrays, SymPy matrices, pasted text or a Path."
    )
    return construct


Hopfield = _constructor("hopfield", "Hopfield", "a Hopfield net or Boltzmann machine.")
BAM = _constructor("bam", "BAM", "a bidirectional associative memory.")
Hamming = _constructor("hamming", "Hamming", "a Hamming net.")
Maxnet = _constructor("maxnet", "Maxnet", "a MAXNET.")
Continuous = _constructor("continuous", "Continuous", "a continuous Hopfield net.")
