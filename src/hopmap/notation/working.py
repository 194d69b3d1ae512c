"""The steps that an ask records while it computes its value."""

from hopmap.notation.document import Block, Lines
from hopmap.notation.style import Style


class Working:
    """Collects a worked solution. Asks take one as `working`, or None when nobody will read it."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.blocks: list[Block] = []

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks

    def say(self, line: str) -> None:
        """Add a line, under the previous one if there is one."""
        if self.blocks and isinstance(last := self.blocks[-1], Lines):
            self.blocks[-1] = Lines([*last.lines, line])
        else:
            self.add(Lines([line]))

    def equation(self, *sides: str) -> None:
        """Add ``name = formula = numbers = result``, without a side that repeats another."""
        self.say(" = ".join(dict.fromkeys(sides)))
