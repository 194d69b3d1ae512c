"""Slides are 16:9, say little, and can be read from the back of the room."""

from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

import hopmap
from hopmap.figures.render.style import SLATE, script
from tests.figures.legibility import flaws, random_network
from tests.figures.test_wording import CASES, words

UPDATES = ("random", "random", "sequential", "synchronous", "random")
LEAST_PIXELS = {3: 18, 4: 14, 5: 12}


@pytest.mark.parametrize("view", CASES)
def test_every_view_makes_a_slide_and_keeps_its_conventions_out_of_sight(view):
    source, options = CASES[view]
    slide = hopmap.draw(source, view, slide=True, title="A headline", **options)
    root = ElementTree.fromstring(slide.render("svg"))
    _, _, width, height = map(float, root.get("viewBox").split())
    assert (root.get("width"), root.get("height")) == ("960pt", "540pt")
    assert width / height == pytest.approx(16 / 9, abs=0.01)
    assert root.find("{*}desc").text == slide.description
    assert "The field of unit" not in words(slide)
    assert "field of unit" in slide.description or view in (
        "capacity",
        "load",
        "maxnet",
        "portrait",
    )


@pytest.mark.parametrize("size", LEAST_PIXELS)
@pytest.mark.parametrize("seed", range(100, 108))
def test_the_text_of_a_map_is_large_enough(size, seed):
    network = random_network(size, seed, update=UPDATES[seed % 5])
    drawing = hopmap.draw(network, slide=True, title="Title", temperature=seed % 3 // 2).drawing
    page, bounds = drawing.slide, drawing.bounds
    assert 1280 / page.size.real * min(x.size for x in drawing.lines) >= LEAST_PIXELS[size]
    for spare in (bounds.top_left - page.top_left, page.bottom_right - bounds.bottom_right):
        assert min(spare.real, spare.imag) > 0
    assert flaws(drawing) == []


def test_a_slide_of_five_units_says_that_it_leaves_steps_out():
    slide = hopmap.draw(random_network(5, 3), slide=True)
    assert len(slide.drawing.edges) < 32
    assert "only the steepest steps" in words(slide)


def test_the_conventions_go_into_each_file_and_to_stderr(run):
    result = run("draw --patterns ++- --slide -o s.png -o s.pdf -o s.tex -o s.dot")
    rule = "A field of 0 leaves the unit as it is."
    image = Image.open(BytesIO(Path("s.png").read_bytes()))
    assert image.size == (1920, 1080)
    sources = (Path(name).read_text(encoding="utf-8") for name in ("s.tex", "s.dot"))
    comments = [text.replace("\n% ", " ").replace("\n// ", " ") for text in sources]
    pdf = Path("s.pdf").read_bytes().decode("latin-1")
    assert [rule in x for x in (result.stderr, image.text["Description"], pdf, *comments)] == [
        True
    ] * 5


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ({}, f"P(on) = 1/(1 + e{script('^', '−2h/T')})"),
        ({"firing": "logistic"}, f"P(on) = 1/(1 + e{script('^', '−h/T')})"),
        ({"firing": "metropolis"}, "Metropolis rule"),
    ],
)
@pytest.mark.parametrize("view", ["table", "matrix"])
def test_a_warm_slide_states_the_firing_rule(view, keys, rule):
    network = hopmap.Hopfield(units="bipolar", patterns=["++-"], **keys)
    assert rule in words(hopmap.draw(network, view, slide=True, temperature=1))


def test_a_slide_of_five_units_writes_its_loops_in_the_nodes():
    bam = hopmap.BAM(units="bipolar", pairs=[["+-+", "++"], ["--+", "-+"]])
    drawing = hopmap.draw(bam, slide=True, loops=True).drawing
    last_lines = {node.key: node.text[-1].text for node in drawing.nodes if node.text}
    assert (last_lines["s10111"], last_lines["s10100"]) == ("↺ y,x", "○○")
    assert (drawing.smallest_text >= LEAST_PIXELS[5], flaws(drawing)) == (True, [])


def test_a_crowded_footer_keeps_the_firing_rule_of_a_warm_map():
    net = hopmap.Hopfield(units="binary", weights={"w12": 1, "w23": -2})
    slide = hopmap.draw(net, temperature=0.5, slide=True, language="cs")
    assert any("1/(1" in line.text for line in slide.drawing.lines)


@pytest.mark.parametrize("language", ["en", "cs", "sk", "uk"])
def test_a_slide_has_one_footer_line_however_many_conventions_matter(language):
    net = hopmap.Hopfield(units="binary", patterns=["110"], update="sequential", tie="on")
    drawing = hopmap.draw(
        net, "map", temperature=[0, 0.5, 1], slide=True, language=language
    ).drawing
    lines = [line.text for line in drawing.lines if line.colour == SLATE]
    assert (len(lines), flaws(drawing)) == (1, [])
