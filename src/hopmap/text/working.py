"""OLD: only competitive/hamming/rival.py, which nothing uses, imports this. Delete both."""

from hopmap.text.document import Block
from hopmap.text.style import Style


class Working:  # OLD
    def __init__(self, style: Style) -> None:
        self.style = style
        self.blocks: list[Block] = []

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks
