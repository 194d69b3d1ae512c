"""A tree as one line of Unicode: what `str` gives, and what the terminal's blocks are made of."""

from collections.abc import Sequence

from hopmap.text.tree import (
    ADDITIONS,
    EULER,
    HALF,
    LARGE_SIGNS,
    RELATIONS,
    SEPARATORS,
    TIMES,
    Bits,
    Fenced,
    Grid,
    Marked,
    Name,
    Node,
    Numeral,
    Phrase,
    Prose,
    Ratio,
    Script,
    Sign,
    is_fraction,
    is_words,
    slashed,
    with_leading_signs,
)

_BELOW = dict(
    zip("0123456789+-=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_ABOVE = dict(zip("0123456789+-⊤kn*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀᵏⁿ*", strict=True))


def plain(node: Node, is_tight: bool = False) -> str:
    """Return Unicode text on one line. Indices and exponents are `is_tight`: they have no gaps."""
    match node:
        case str():
            return node
        case Sign() | Name() | Bits():
            return node.text
        case Numeral():
            return node.digits if node.exponent is None else f"{node.digits}e{node.exponent}"
        case Phrase((Sign("-"), Numeral() as size)):
            return f"-{plain(size)}"
        case Prose(parts):
            return "".join(map(plain, parts))
        case Marked(body):
            return plain(body, is_tight)
        case Fenced(body, opening, closing):
            return opening + plain(body, is_tight) + closing
        case Ratio():
            return plain(slashed(node), is_tight)
        case Script(base, below, above):
            exponent = _script(above, "^", {} if base == EULER else _ABOVE)
            return plain(base) + _script(below, "_", _BELOW) + exponent
        case Grid(rows, is_cases):
            lines = "; ".join(" ".join(map(plain, entries)) for entries in rows)
            return lines if is_cases else f"[{lines}]"
        case Phrase(items):
            return _row(items, is_tight)


def _script(node: Node | None, mark: str, letters: dict[str, str]) -> str:
    if node is None:
        return ""
    text = plain(node, is_tight=True)
    if all(letter in letters for letter in text):
        return "".join(map(letters.__getitem__, text))
    return mark + (text if text.isalnum() or isinstance(node, Fenced) else f"({text})")


def _row(items: Sequence[Node], is_tight: bool) -> str:
    if any(map(is_fraction, items)):
        items = _on_one_line(items)
    if is_tight:
        return "".join(plain(item, is_tight) for item in items)
    text, wants_gap = "", False
    for item, is_leading in with_leading_signs(items):
        piece, stands_apart = plain(item), _stands_apart(item)
        if isinstance(item, Sign):
            is_spaced = (
                piece in RELATIONS or piece in "|×" or (piece in ADDITIONS and not is_leading)
            )
            if piece in SEPARATORS:
                piece += " "
            elif text and is_spaced:
                piece = f" {piece} "
        elif (wants_gap or stands_apart) and not isinstance(item, Fenced):
            is_bound = not text or text[-1].isspace() or text[-1] in "-·/("
            piece = piece if is_bound else f" {piece}"
        text, wants_gap = text + piece, stands_apart
    return text.replace("  ", " ")


def _on_one_line(items: Sequence[Node]) -> Sequence[Node]:
    """Return a row's items with slashes, and with ½ as one character where it is a factor."""
    followed = zip(items, [*items[1:], None], strict=True)
    flat = slashed(
        Phrase(tuple(Name("½") if x == HALF and _is_factor(y) else x for x, y in followed))
    )
    assert isinstance(flat, Phrase)
    return flat.items


def _is_factor(node: Node | None) -> bool:
    return node == TIMES or not (node is None or isinstance(node, Sign))


def _stands_apart(node: Node) -> bool:
    """Return whether a node would run into its neighbour: a word, a function or a sum."""
    match node:
        case Script(base):
            return _stands_apart(base)
        case Name(text):
            return len(text) > 1
        case Sign(text):
            return text in LARGE_SIGNS
    return is_words(node)
