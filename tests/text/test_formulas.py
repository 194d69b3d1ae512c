"""Formulas and messages, in every format."""

from fractions import Fraction
from xml.etree import ElementTree

import pytest
import sympy
from typst import compile as compile_typst

from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import exp
from hopmap.exact.states import State
from hopmap.text.formula import (
    added,
    answer,
    between,
    carried,
    cases,
    chain,
    indices,
    linear,
    math,
    probability,
    product,
)
from hopmap.text.html import html
from hopmap.text.latex import latex
from hopmap.text.message import joined, listed, say
from hopmap.text.style import Locale, Notation, Style
from hopmap.text.typst import typst
from hopmap.text.values import as_text, styled

T, W12, T3 = sympy.Symbol("T"), Polynomial.symbol("w12"), Polynomial.symbol("t3")
ON = 1 / (1 + exp(Fraction(-4, 5)))
PLAIN = [
    (math("h_i = Σ_j w_(ij) s_j - θ_i"), "hᵢ = Σⱼ wᵢⱼsⱼ - θᵢ"),
    (math("E = -½·s^⊤ W s + θ·s"), "E = -½·sᵀWs + θ·s"),
    (math('P("on") = 1/(1 + e^(-(2h)/T))'), "P(on) = 1/(1 + e^(-2h/T))"),
    (math("min(1, e^(-ΔE/T))"), "min(1, e^(-ΔE/T))"),
    (math("{a} - {b}", a=-1, b=Fraction(-1, 2)), "-1 - (-1/2)"),
    (math("{a}·{b}", a=Fraction(1, 3), b=W12 - T3), "(1/3)·(-θ₃ + w₁₂)"),
    (math("{a}^2/(2N)", a=-3), "(-3)²/(2N)"),
    (math("Σ_s P(s)/2Z"), "Σₛ P(s)/(2Z)"),
    (math("1/T(3 + x)"), "1/(T(3 + x))"),
    (math("P(s)/P({a})", a=State("0*")), "P(s)/P(0*)"),
    (math("1/{a}", a=Fraction(2, 3)), "1/(2/3)"),
    (math("w_{i} ≤ ¦x¦", i=indices(1, 12)), "w₁,₁₂ ≤ |x|"),
    (math("ln Z = 2 ln 3"), "ln Z = 2 ln 3"),
    (added([product(-2, 1), product(3, -1), -4]), "(-2)·1 + 3·(-1) + (-4)"),
    (
        linear([(Fraction(-1, 3), math("x")), (1, math("y")), (0, math("z")), (-2, None)]),
        "-(1/3)x + y - 2",
    ),
    (chain(math("p"), carried(ON), probability(ON)), "p ≈ 0.6900 ≈ 0.69"),
    (chain(math("p"), None, 2, answer(2)), "p = 2"),
    (between("→", [State("-+"), State("++")]), "-+ → ++"),
    (carried(exp(Fraction(-20))), "2.061e-9"),
    (1 / (3 * (1 + sympy.exp(-14 / (5 * T)))), "1/(3 + 3e^(-14/(5T)))"),
    (sympy.Symbol("w12") / 2 - 2 * sympy.Symbol("t1"), "-2θ₁ + ½w₁₂"),
    (Matrix.of([[0, -1], [2, 0]]), "[0 -1; 2 0]"),
    (frozenset(map(State, ("10", "01"))), "{01, 10}"),
    (cases((1, math('"if" h > 0')), (0, say("otherwise"))), "1 if h > 0; 0 otherwise"),
    (say("It is {x}.", x=answer(listed(map(State, ("00", "01", "11"))))), "It is 00, 01 and 11."),
]


@pytest.mark.parametrize(("value", "text"), PLAIN, ids=[text for _, text in PLAIN])
def test_in_the_terminal(value, text):
    assert as_text(value) == text


def test_a_course_chooses_symbols_states_and_commas():
    notation = Notation({"field": "ξ", "threshold": "ϑ"}, "tuple")
    style = Style(decimal=True, locale=Locale("en", notation, asks_for_comma=True))
    formula = math(r"h({x}) = min(0.5, {a}) + \h + {t}", x=State("+-"), a=Fraction(1, 4), t=T3)
    assert as_text(formula, style) == "ξ(1; -1) = min(0,5; 0,25) + h + ϑ₃"


@pytest.mark.parametrize("comma", [False, True])
def test_every_formula_is_well_formed_in_mathml_and_typst(comma):
    trees = [styled(value, Style(locale=Locale(asks_for_comma=comma))) for value, _ in PLAIN]
    page = ElementTree.fromstring(f"<p>{''.join(map(html, trees))}</p>")
    assert len(page.findall(".//mfrac")) >= 8
    source = "\n\n".join(map(typst, trees))
    assert compile_typst(source.encode(), ignore_system_fonts=True).startswith(b"%PDF")


def test_what_a_user_wrote_stays_text():
    tree = styled(say("Unit {name} is $s_{name}$.", name="<b>$\\x#"), Style())
    assert "<b>" not in html(tree)
    assert r"\x" not in latex(tree)
    assert compile_typst(typst(tree).encode()).startswith(b"%PDF")


def test_only_lists_with_numbers_take_semicolons():
    style, symbols = Style(locale=Locale("cs")), [math("x_1"), math("x_2")]
    assert as_text(math("(x_1, x_2)"), style) == as_text(tuple(symbols), style) == "(x₁, x₂)"
    assert as_text(joined(symbols), style) == as_text(between(",", symbols), style) == "x₁, x₂"
    assert as_text(math("min(1, x_2)"), style) == "min(1; x₂)"
