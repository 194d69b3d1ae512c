"""An exam of 20 questions on four units: its variants, their sheets and solutions as PDF."""

import tempfile
from pathlib import Path
from random import Random

import hopmap
from tests.benchmarks.harness import Case, Job

ASKS = (
    'ask = "field"',
    'ask = "energy"',
    'ask = "recall"\nupdate = "sequential"',
    'ask = "firing"\nunit = 2\ntemperature = 0.5',
    'ask = "absorption"',
)


def variants(size, seed):
    chance = Random(seed)
    tenths = [chance.choice((-1, 1)) * chance.randint(1, 9) / 10 for _ in range(10)]
    pairs = zip(("12", "13", "14", "23", "24", "34"), tenths, strict=False)
    weights = ", ".join(f"w{pair} = {weight}" for pair, weight in pairs)
    text = f'[network]\nunits = "binary"\nweights = {{ {weights} }}\nthresholds = {tenths[6:]}\n'
    for ask in ASKS * 4:
        text += f'[[question]]\n{ask}\nstate = "{chance.randrange(1, 16):04b}"\n'
    return text, size, seed


def exam(text, count, seed):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "net.toml").write_text(text)
        hopmap.exam(Path(folder, "net.toml"), count, seed).save(Path(folder, "exam"))
        return len(list(Path(folder, "exam").glob("*.pdf")))


JOBS = [Job("exam", exam, "", None, [Case(variants, 60, quick=10, seeds=[1])])]
