"""What the public functions accept, as types for editors and type checkers."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from typing import Any, Protocol, TypeAlias

from hopmap.asks.question import Problem, ProblemSet
from hopmap.networks.network import Network


class ArrayLike(Protocol):
    """A NumPy array or scalar, a pandas frame or a SymPy matrix."""

    def __array__(self) -> Any: ...


NetworkLike: TypeAlias = Network | Problem | ProblemSet
NumberLike: TypeAlias = int | float | Fraction | Decimal | str | ArrayLike
StateLike: TypeAlias = str | Sequence[Any] | ArrayLike | PathLike[str]
VectorLike: TypeAlias = str | Sequence[Any] | ArrayLike | PathLike[str]
MatrixLike: TypeAlias = VectorLike | Mapping[Any, Any]
