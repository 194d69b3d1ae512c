"""OLD: see asks.py, iteration.py and working.py."""

from typing import Any

from hopmap.competitive.maxnet import asks, iteration, working

iterations, winner = asks.iterations, asks.winner


def start_of(network: Any, state: Any, start: Any) -> Any:
    return network.start_of(state, start)


def deciding_step(network: Any, start: Any) -> Any:
    return found.step if (found := iteration.decision(network, start)) else None


def ending_remark(network: Any, start: Any) -> str:
    return str(working.ending_warning(network, start) or "")
