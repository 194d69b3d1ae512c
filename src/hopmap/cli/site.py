"""``hopmap site``."""

import webbrowser
from pathlib import Path

import click

from hopmap.api.sources import problem_path
from hopmap.cli import options
from hopmap.cli.output import tell
from hopmap.site.build import PROBLEMS, local_server, problems_to_publish, refuse_exam, site_files
from hopmap.storage import is_unchanged, write_files


@click.command("site", cls=options.Command)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-o", "--output", "folder", required=True, type=Path, metavar="DIR", help="The site's folder."
)
@click.option("--serve", is_flag=True, help="Open it in a browser, and serve it until Ctrl-C.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    metavar="N",
    help="For --serve; 8642 by default.",
)
@options.shared("force", "encoding")
def command(
    files: tuple[str, ...], folder: Path, serve: bool, port: int, force: bool, encoding: str | None
) -> None:
    """Write a static site on which students practise these problems, or the bundled ones.

    \b
      hopmap site week1.toml week2.toml -o site --serve
    """
    refuse_exam(folder)
    paths = map(problem_path, files)
    problems = [problem for path in paths for problem in problems_to_publish(path, encoding)]
    contents = {folder / name: content for name, content in site_files(problems).items()}
    write_files(contents, [path for each in problems for path in each.inputs], force=force)
    for path in (folder / PROBLEMS).glob("*.json"):
        if path not in contents and is_unchanged(path):  # It is no longer meant to be public.
            path.unlink()
    tell(f"Wrote the site in {folder}. Copy that folder to any web server.")
    if serve:
        with local_server(folder, port) as server:
            address = f"http://127.0.0.1:{server.server_port}/"
            tell(f"Serving it at {address} until you press Ctrl-C.")
            webbrowser.open(address)
            server.serve_forever()
