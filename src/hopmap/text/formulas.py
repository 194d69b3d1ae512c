"""Linear formulas that LaTeX sets as mathematics."""

import re

from hopmap.text.escaping import latex_text

_TOKEN = re.compile(r"([^\W\d_]+)_?(\d+(?:_\d+)?)?|(\d+)/(\d+)|(?<=\d),(?=\d)|\*|≤")


class Formula(str):
    r"""Text that holds only numbers, names, arithmetic, relations, and min, max, and, free.

    >>> print(Formula("1/2*w1_12 < min(0, t1)").latex())
    \frac{1}{2} w_{1,12} < \min(0, t_{1})
    """

    __slots__ = ()

    def latex(self) -> str:
        """Return the formula for math mode."""
        return _TOKEN.sub(_token_latex, self)


def _token_latex(token: re.Match[str]) -> str:
    name, index, top, bottom = token.groups()
    if top:
        return rf"\frac{{{top}}}{{{bottom}}}"
    if not name:
        return {",": "{,}", "*": " ", "≤": r"\leq"}[token[0]]
    if name in ("and", "free"):
        return rf"\mbox{{ {name} }}"
    if name in ("min", "max"):
        name = f"\\{name}"
    elif len(name) > 1 or not name.isascii():
        name = rf"\textit{{{latex_text(name)}}}"
    return f"{name}_{{{index.replace('_', ',')}}}" if index else name
