"""Print the benchmarks as a Markdown table."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import click

from tests.benchmarks.harness import find_jobs, measure

COLUMNS = (
    *("job", "family", "size", "seeds", "hopmap (s)", "peak (MB)"),
    *("peer", "peer (s)", "speed-up", "least", "target", "results"),
)


def comparison(job, case, measured):
    if not measured.theirs:
        return [f"{job.peer_name} is not installed" if case.target else "", *[""] * 5]
    ratios = [theirs / ours for ours, theirs in zip(measured.ours, measured.theirs, strict=True)]
    return [
        job.peer_name,
        f"{median(measured.theirs):.3g}",
        f"{median(ratios):,.1f}×",
        f"{min(ratios):,.1f}×",
        f"{case.target}×",
        "agree" if measured.agreed else "DIFFER",
    ]


def print_row(cells):
    click.echo(f"| {' | '.join(map(str, cells))} |")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(find_jobs())))
@click.option("--quick", is_flag=True, help="Smaller networks, and one seed.")
def main(names, quick):
    """Time hopmap and its peers (the `peers` extra) on all jobs, or on those named.

    Times and speed-ups are medians over the seeds. The exit status is 1 if any results differ.
    """
    jobs, agreed = find_jobs(), True
    print_row(COLUMNS)
    print_row("---" for _ in COLUMNS)
    for job in (jobs[name] for name in names or jobs):
        for index, case in enumerate(job.cases):
            if quick and not case.quick:
                continue
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                measured = fresh.submit(measure, job.name, index, quick).result()
            about = [job.name, case.family.__name__, case.quick if quick else case.size]
            ours = [len(measured.ours), f"{median(measured.ours):.3g}", measured.megabytes or ""]
            print_row([*about, *ours, *comparison(job, case, measured)])
            agreed &= measured.agreed
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
