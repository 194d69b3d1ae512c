"""The folder of feedback: a text and a web page for each student, and none for anyone else."""

import re
from collections.abc import Collection
from pathlib import Path

from hopmap.course.marks.class_sheets import student_key
from hopmap.course.marks.grades import Grades
from hopmap.errors import InputError
from hopmap.progress import progress
from hopmap.storage import is_unchanged, read_text, was_written

_LONGEST_FILE_NAME = 60
_HEAD = re.compile(r"(.+)\n=+\n\nTotal: \S+ of \d")


def _folder(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-feedback")


def _stem(student: str) -> str:
    return re.sub(r"[^\w@.+-]+", "_", student)[:_LONGEST_FILE_NAME].strip("._") or "student"


def feedback_files(grades: Grades, marks: Path) -> dict[Path, str]:
    files, taken = {}, {"con", "prn", "aux", "nul"}  # Windows keeps these for itself.
    with progress("Writing feedback", len(grades.students)) as advance:
        for student in grades.students:
            name = _stem(student)
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
            feedback = grades.told_to(student)
            files[_folder(marks) / f"{name}.txt"] = feedback.text()
            files[_folder(marks) / f"{name}.html"] = feedback.page()
            advance(1)
    return files


def remove_stale(marks: Path, fresh: Collection[Path], copied: Collection[Path]) -> list[str]:
    """Remove old feedback that is as it was written, or has been `copied`. Return its names."""
    removed, by_name = [], {student_key(path.name): path for path in fresh}
    for path in sorted(_folder(marks).glob("*.*")):
        # On Windows and macOS, a name in other capitals or accents may be the same file.
        twin = by_name.get(student_key(path.name))
        if path in fresh or (twin and path.is_file() and path.samefile(twin)):
            continue
        try:
            if path in copied or is_unchanged(path):
                path.unlink()
                removed.append(path.name)
        except OSError as error:
            raise InputError(
                f"{path}: this old feedback cannot be removed ({error.strerror}). Remove it."
            ) from None
    return removed


def unproven_feedback(marks: Path) -> list[Path]:
    """Return the files that look like feedback, but have no checksum."""
    texts = sorted(_folder(marks).glob("*.txt"))
    return [path for path in texts if not was_written(path) and _is_feedback(path)]


def _is_feedback(path: Path) -> bool:
    """A copy under another name is the lecturer's own file."""
    try:
        head = _HEAD.match(read_text(path))
    except InputError:
        return False
    parts = head[1].split(", ") if head else []
    # The heading is the title, the student and the variant, and each may hold commas.
    students = (", ".join(parts[start:end]) for start in range(len(parts)) for end in (None, -1))
    return any(_stem(student).rstrip("_") == path.stem.rstrip("_") for student in students)
