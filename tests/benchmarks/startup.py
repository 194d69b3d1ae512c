"""How long the command takes to start, against importing the libraries that it could have used."""

import sys
from statistics import median

from hopmap.cli.main import COMMANDS
from tests.benchmarks.harness import HOPMAP, Row, command_seconds, figure

RUNS = 5
IMPORTS = "import numpy, sympy, networkx"
EXAMPLE = "three-units-three-temperatures"


def _seconds(*words):
    return median(command_seconds(*words) for _ in range(RUNS))


class StartUp:
    name = "start-up"

    def rows(self):
        imports = _seconds(sys.executable, "-c", IMPORTS)
        check = _seconds(HOPMAP, "check", EXAMPLE)
        helps = sorted(_seconds(HOPMAP, command, "--help") for command in COMMANDS)
        for command, seconds in [
            (f'python -c "{IMPORTS}"', figure(imports)),
            (f"hopmap check {EXAMPLE}", figure(check)),
            ("hopmap --help", figure(_seconds(HOPMAP, "--help"))),
            ("hopmap COMMAND --help", f"{figure(helps[0])} to {figure(helps[-1])}"),
        ]:
            yield Row("start-up", [f"`{command}`", seconds])


JOBS = [StartUp()]
