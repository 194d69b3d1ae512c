"""The reports of a few worked examples, and the gallery."""

import shlex
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from hopmap.cli.main import hopmap
from tests.generated.reference import NOTICE, page

FIRST = "three-units-three-temperatures"
TRAP = "annealing-beats-quench"
FROZEN = (FIRST, "bam-rao-binary", "maxnet-four")
GALLERY = {
    "map-cold": ("The state map at T = 0", FIRST),
    "map-warm": ("The same states at T = 0.25", f"{FIRST} -T 0.25"),
    "map-heat": ("Three temperatures on a slide", f"{FIRST} --view map -T 0 -T 0.25 -T 1 --slide"),
    "map-textbook": ("Loops and energies, with a run", f"{FIRST} --loops --energies --state 001"),
    "map-four": ("Four units: steepest steps, and where runs end", f"{TRAP} --slide"),
    "map-five": ("Five units on a slide", "--patterns +-+-+ -++-+ +--+- --slide"),
    "map-bam": ("Recall in a BAM", "bam-rao-binary --view map --tie on"),
    "cube": ("The states as a cube", f"{FIRST} --view cube"),
    "reach": (
        "What one start can reach",
        "eight-unit-fourteen-attractors --view reach --state -+--+---",
    ),
    "barriers": ("The tree of minima", "eight-unit-fourteen-attractors --view barriers"),
    "landscape": ("The landscape", "--patterns ++-+----++ -+----++-+ ---+------ --view landscape"),
    "network": ("Visible and hidden units", "hinton-two-visible-two-hidden --view network"),
    "layers": ("A Hamming net", "hamming-hagan-fruit --view network"),
    "patterns": ("The steps of a recall", "letters-tlx --recall-only"),
    "matrix": ("Transition probabilities", f"{FIRST} --view matrix -T 0.25"),
    "table": ("One state at several temperatures", f"{FIRST} --view table"),
    "firing": ("The firing rule", f"{FIRST} --view firing"),
    "stationary": ("Equilibrium against temperature", f"{FIRST} --view stationary"),
    "annealing": ("Annealing against a quench", f"{TRAP} --view annealing"),
    "run": ("One annealing run", f"{TRAP} --view run --slide"),
    "region": ("Where the design inequalities hold", "design-010-111 --view region"),
    "recall": ("Recall against noise", "eight-unit-fourteen-attractors --view recall"),
    "capacity": ("Capacity", "letters-tlx --view capacity"),
    "load": ("Recall against load", "--view load"),
    "maxnet": ("A MAXNET's iterations", "maxnet-four --view maxnet"),
    "portrait": ("A continuous net's phase portrait", "continuous-gain-1-4 --view portrait"),
}
UNFROZEN = {f"docs/gallery/{name}.svg" for name in GALLERY.keys() - {"cube", "matrix", "firing"}}
"""These are regenerated with the rest, but a change in them fails no test."""


def printed(*words):
    result = CliRunner().invoke(hopmap, words, catch_exceptions=False)
    assert result.exit_code in (0, 1), result.stderr
    return result.stdout


def figure(arguments):
    with TemporaryDirectory() as folder:
        path = Path(folder, "figure.svg")
        printed("draw", *shlex.split(arguments), "-o", str(path))
        return path.read_text(encoding="utf-8")


def report(name):
    analysis, verdicts = (
        printed(job, name, "--format", "markdown") for job in ("analyze", "check")
    )
    links = f"[The problem file](../{name}.toml)"
    return f"{NOTICE}\n\n{links}\n\n{analysis}\n{verdicts}"


def gallery():
    sections = (
        f"## {title}\n\n`hopmap draw {arguments} -o {name}.svg`\n\n![{title}](gallery/{name}.svg)\n"
        for name, (title, arguments) in GALLERY.items()
    )
    introduction = (
        "Each figure comes with its command. Most show a [worked example](../worked_examples).\n"
        "[Figures](figures.md) explains the views and their options."
    )
    return page("Gallery", introduction, "\n".join(sections))


def makers():
    return {
        "docs/gallery.md": gallery,
        **{f"docs/gallery/{name}.svg": partial(figure, x) for name, (_, x) in GALLERY.items()},
        **{f"worked_examples/reports/{name}.md": partial(report, name) for name in FROZEN},
    }
