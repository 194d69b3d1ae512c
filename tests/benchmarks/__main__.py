"""Run the benchmarks, and put their figures on the manual's page."""

import compileall
import os
import platform
import re
import sys
from pathlib import Path

import click

import hopmap
from tests.benchmarks.harness import find_jobs

JOBS = find_jobs()
PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
TABLE = re.compile(r"(<!-- (\S+) -->\n(?:\|.*\n){2})((?:\|.*\n)*)")


def line(job, row):
    return f"| {' | '.join(map(str, [job, *row.cells]))} |\n"


def with_rows(page, job, rows):
    """Replace one job's rows in each table that a comment names. Other jobs keep theirs."""

    def rewritten(table):
        lines = {name: re.findall(rf"(?m)^\| {name} \|.*\n", table[3]) for name in JOBS}
        lines[job] = [line(job, row) for row in rows if row.table == table[2]]
        return table[1] + "".join(text for texts in lines.values() for text in texts)

    machine = (
        f"Measured on {os.cpu_count()} cores of {processor()}, under {platform.system()}, "
        f"with Python {platform.python_version()}."
    )
    return re.sub(r"(?m)^Measured on .*$", machine, TABLE.sub(rewritten, page))


def processor():
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text() if about.exists() else "")
    return model[1] if model else platform.machine()


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(JOBS)))
@click.option("--write", is_flag=True, help="Replace these jobs' rows in docs/performance.md.")
def main(names, write):
    """Time all jobs, or those named. The peers come with the `peers` extra.

    The exit status is 1 if a peer's result differs, or an ask, view or command was not timed.
    """
    compileall.compile_dir(Path(hopmap.__file__).parent, quiet=1)  # As installing does.
    faulty = False
    for name in names or JOBS:
        rows = []
        for row in JOBS[name].rows():
            click.echo(line(name, row), nl=False)
            rows.append(row)
            faulty |= row.fault
        if write:
            PAGE.write_text(with_rows(PAGE.read_text("utf-8"), name, rows), "utf-8")
    sys.exit(faulty)


if __name__ == "__main__":
    main()
