"""The folder of feedback: a text file for each student, and none for anyone else."""

import re
from collections.abc import Collection
from pathlib import Path

from hopmap.course.marks.marks import Grades
from hopmap.errors import InputError
from hopmap.storage import read_text

_LONGEST_FILE_NAME = 60
_HEAD = re.compile(r"(.+?)(?:, variant .*)?\n=+\n\nTotal: \S+ of \d")


def _folder(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-feedback")


def _stem(student: str) -> str:
    return re.sub(r"[^\w@.+-]+", "_", student)[:_LONGEST_FILE_NAME].strip("._") or "student"


def feedback_files(grades: Grades, marks: Path) -> dict[Path, str]:
    files, taken = {}, {"con", "prn", "aux", "nul"}  # Windows keeps these for itself.
    for student in grades.students:
        name = _stem(student)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        files[_folder(marks) / f"{name}.txt"] = grades.feedback(student).render()
    return files


def remove_stale_feedback(marks: Path, fresh: Collection[str]) -> list[str]:
    """Remove the feedback of earlier runs that is none of the texts `fresh`; return its names."""
    removed = []
    for path in sorted(_folder(marks).glob("*.txt")):
        try:
            text = read_text(path)
        except InputError:
            continue
        if text not in fresh and _is_feedback(path, text):
            try:
                path.unlink()
            except OSError as error:
                raise InputError(
                    f"{path}: this old feedback cannot be removed ({error.strerror}). Remove it."
                ) from None
            removed.append(path.name)
    return removed


def _is_feedback(path: Path, text: str) -> bool:
    """A copy under another name is the lecturer's own file."""
    parts = head[1].split(", ") if (head := _HEAD.match(text)) else []
    students = (", ".join(parts[start:]) for start in range(len(parts)))
    return any(_stem(student).rstrip("_") == path.stem.rstrip("_") for student in students)
