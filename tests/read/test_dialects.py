"""Random values, written in every dialect, read back the same or are refused."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopmap.errors import HopmapError, InputError
from hopmap.exact.states import Coding
from hopmap.read import answers
from hopmap.read.distances import read_distances
from hopmap.read.links import read_weights
from hopmap.read.matrices import read_vector
from hopmap.read.patterns import read_patterns

HUNDREDTHS = st.integers(-300, 300).map(lambda n: Fraction(n, 100)) | st.sampled_from(
    [Fraction(n) for n in range(4)]
)
FULL_WIDTH = str.maketrans("0123456789-.,;()", "０１２３４５６７８９－．，；（）")
POINTED = (
    lambda x: f"{float(x):g}",
    lambda x: f"{float(x):+.2f}".replace("-", "−"),
    lambda x: f"{float(x):.2e}",
    lambda x: f"{float(x):.18e}",
    lambda x: f"{float(x):g}".translate(FULL_WIDTH),
    lambda x: rf"\frac{{{x.numerator}}}{{{x.denominator}}}",
    str,
)


def with_comma(x):
    return f"{float(x):g}".replace(".", ",")


def separators(spell):
    return (" ", "\t", ";", " | ", ", ") + (() if spell is with_comma else (",",))


def layouts(rows, between):
    lines = [between.join(row) for row in rows]
    names = [f"u{i}" for i in range(1, len(rows[0]) + 1)]
    numbers = [str(i) for i in range(len(rows[0]))]
    for above in ("", "W =\n", "Weights\n", "Table 2: the net\n", between.join(names) + "\n"):
        yield above + "\r\n".join(lines)
    if between != " ":
        for corner, labels in (("", names), ("unit", names), ("", numbers)):
            body = (between.join([labels[i], line]) for i, line in enumerate(lines))
            yield "\n".join([between.join([corner, *labels]), *body])
    if between in (" ", ",", ", "):
        yield from (
            "; ".join(lines),
            f"W = [{'; '.join(lines)}];",
            "[[" + "],\n[".join(lines) + "]]",
        )
    yield "(" + ")\n(".join(lines) + ")"
    yield r"\begin{pmatrix}" + r"\\".join(" & ".join(row) for row in rows) + r"\end{pmatrix}"


def squares(entries):
    return st.integers(2, 4).flatmap(
        lambda n: st.lists(st.lists(entries, min_size=n, max_size=n), min_size=n, max_size=n)
    )


@settings(max_examples=25)
@given(squares(HUNDREDTHS), st.sampled_from([*POINTED, with_comma]))
def test_a_matrix(matrix, spell):
    read = []
    for between in separators(spell):
        for text in layouts([list(map(spell, row)) for row in matrix], between):
            with suppress(InputError):
                weights = read_weights(text, 0)
                assert weights == matrix or weights.shape[0] != weights.shape[1], text
                read.append(weights == matrix)
    assert sum(read) > 20


@given(st.lists(HUNDREDTHS, min_size=2, max_size=4), st.sampled_from([*POINTED, with_comma]))
def test_a_vector(vector, spell):
    for between in ("; ", "\n", *(x for x in separators(spell) if "|" not in x)):
        listed = between.join(map(spell, vector))
        for text in (listed, f"({listed})", f"θ = ({listed})", f"t = {listed}"):
            with suppress(InputError):
                assert read_vector(text, len(vector)) == tuple(vector), text
            typed = [x.value for x in answers.read_list(text, answers.read_number, (), True)]
            assert list(map(float, typed)) == list(map(float, vector)), text


@settings(max_examples=25)
@given(squares(st.booleans()), st.sampled_from([("0", "1"), ("-1", "1"), ("−1.0", "+1.0")]))
def test_patterns(bits, marks):
    meant = ["".join(str(int(bit)) for bit in row) for row in bits]
    read = 0
    for between in separators(str):
        for text in layouts([[marks[bit] for bit in row] for row in bits], between):
            with suppress(InputError):
                assert read_patterns(text, Coding.BINARY)[0] == meant, text
                read += 1
    assert read > 20


@given(st.integers(1000, 10**9), st.integers(0, 99))
def test_thousands(whole, cents):
    for group, point in (",.", " ,", "\u00a0,", ".,", "'."):
        text = f"{whole:,}".replace(",", group) + f"{point}{cents:02}"
        assert answers.read_number(text).value == whole + Fraction(cents, 100)


PIECES = [
    *"0011-+.,;:=/ \n\n\t[](){}|&*^'\"#%?X°½²θae",
    *("\\\\", r"\frac", r"\begin{pmatrix}", r"\end{pmatrix}", "array", "W = ", "x1", "w12=", "..."),
    *("1 0 1\n", "i j w\n", "p qubo 0 2 1 0\n", "P1 ", " and ", "->", "1e999", "0,5", "٣", "\0"),
]
READERS = (
    lambda text: read_weights(text, 0),
    read_distances,
    read_vector,
    lambda text: read_patterns(text, Coding.BINARY),
    lambda text: read_patterns(text, Coding.BINARY, (2, 2)),
    lambda text: answers.read_answered_state(text, Coding.BINARY, 3),
    lambda text: answers.read_answered_matrix(text, answers.read_number),
    lambda text: answers.read_set(text, answers.read_count),
    lambda text: answers.read_table(text, str, answers.read_number, lambda _: None),
    answers.read_yes_or_no,
    answers.read_unit_number,
)


def outcome(read, text):
    try:
        read(text)
    except HopmapError:
        return "refused"
    return "read"


@pytest.mark.parametrize("read", READERS)
def test_no_text_crashes_a_reader(read):
    rng = random.Random(0)
    noise = ("".join(rng.choices(PIECES, k=rng.randint(0, 12))) for _ in range(300))
    deep = ("[" * 3000 + "1" + "]" * 3000, "(" * 3000, "x=" * 3000)
    assert "refused" in {outcome(read, text) for text in (*noise, *deep)}
