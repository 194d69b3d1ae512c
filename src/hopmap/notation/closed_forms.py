"""SymPy's formulas as text that LaTeX sets as mathematics."""

from typing import Any

from hopmap.notation.formulas import Formula


class ClosedForm(Formula):
    r"""The text of a SymPy expression, after `name` and an equals sign if there is a name.

    >>> import sympy
    >>> print(ClosedForm(1 / (1 + sympy.exp(-2 / sympy.Symbol("T"))), "P").latex())
    \displaystyle P = \frac{1}{1 + e^{- \frac{2}{T}}}
    """

    _expression: Any
    _start: str

    def __new__(cls, expression: Any, name: str = "") -> "ClosedForm":
        start = f"{name} = " * bool(name)
        text = super().__new__(cls, f"{start}{expression}")
        text._expression, text._start = expression, start
        return text

    def latex(self) -> str:
        import sympy

        return rf"\displaystyle {self._start}{sympy.latex(self._expression)}"
