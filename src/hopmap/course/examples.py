"""The problems that come with hopmap."""

from pathlib import Path

from hopmap.read.lists import read_choice

_PACKAGE = Path(__file__).parents[1]


def example_paths() -> dict[str, Path]:
    # A wheel carries the problems of worked_examples/ inside the package.
    folder = _PACKAGE / "examples"
    folder = folder if folder.is_dir() else _PACKAGE.parents[1] / "worked_examples"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def example_path(name: str) -> Path:
    paths = example_paths()
    return paths[read_choice(name.removesuffix(".toml"), paths, "example")]
