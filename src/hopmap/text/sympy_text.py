"""SymPy's formulas as text that LaTeX sets as mathematics."""  # OLD: use closed_form.

import re
from typing import Any

from hopmap.text.formulas import Formula


class ClosedForm(Formula):
    r"""The text of a SymPy expression, after the words `start`.

    >>> import sympy
    >>> print(ClosedForm(1 / (1 + sympy.exp(-2 / sympy.Symbol("T"))), "so ").latex())
    \displaystyle \mbox{so }\frac{1}{1 + e^{- \frac{2}{T}}}
    """

    _expression: Any
    _start: str

    def __new__(cls, expression: Any, start: str = "") -> "ClosedForm":
        written = str(expression)
        if "E" not in map(str, expression.free_symbols):  # Then it is SymPy's name for e.
            written = re.sub(r"\bE\b", "exp(1)", written)
        text = super().__new__(cls, start + written)
        text._expression, text._start = expression, start
        return text

    def latex(self) -> str:
        import sympy

        start = rf"\mbox{{{self._start}}}" * bool(self._start)
        return rf"\displaystyle {start}{sympy.latex(self._expression)}"
