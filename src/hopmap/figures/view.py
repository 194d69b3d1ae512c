"""An entry in the table of views."""

from dataclasses import dataclass

LARGEST_MAP = 5
LARGEST_TREE = 20


@dataclass(frozen=True)
class View:
    """A view is the function ``draw(network, options) -> Figure`` of a module of this package.

    It takes networks of these `kinds`, and these `options` beside the common ones. With
    ``temperature`` among them it takes one, and with ``temperatures`` any number.
    """

    module: str
    summary: str
    kinds: tuple[str, ...]
    options: tuple[str, ...] = ()
