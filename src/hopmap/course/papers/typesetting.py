"""A sheet through its template. Whatever a template prints is escaped for its format."""

import re
import traceback
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from hopmap.course.papers.contents import Paper, Words
from hopmap.course.papers.moodle import moodle_xml
from hopmap.errors import InputError, located
from hopmap.figures.figure import Diagram
from hopmap.figures.fonts import font_folder, has_glyphs
from hopmap.storage import read_text
from hopmap.text import printers
from hopmap.text.document import Block
from hopmap.text.escaping import typst_string
from hopmap.text.message import Message, say, together
from hopmap.text.style import listed
from hopmap.text.tree import Node
from hopmap.text.typeset import LATEX_COMMANDS, latex_blocks, typst_blocks
from hopmap.text.web import html_blocks, markdown_blocks, stylesheet

_LATEX_START = r"\begin{document}"
TEMPLATE_WORDS = (
    say("Worked solutions"),
    say("Question {id}"),
    say("Answer"),
    say("Figures"),
)
"""What the built-in templates pass to ``say``. They stand here so that they get translated."""


class Verbatim(str):
    """hopmap's own markup, which is not escaped."""


@dataclass(frozen=True)
class Markup:
    """How a format writes text, blocks and a figure. `suffix` is that of its template."""

    suffix: str
    text: Callable[[Node], str]
    blocks: Callable[[Sequence[Block]], str]
    figure: Callable[[Diagram], str]

    def written(self, value: object) -> str:
        if isinstance(value, Verbatim):
            return value
        if isinstance(value, Words):
            return self.text(value.tree)
        if isinstance(value, Diagram):
            return self.figure(value)
        if isinstance(value, Block):
            value = [value]
        if isinstance(value, list | tuple) and all(isinstance(item, Block) for item in value):
            return self.blocks(value).strip()
        return self.text(str(value))


def _address(figure: Diagram) -> str:
    return f"data:image/svg+xml;base64,{b64encode(figure.render('svg')).decode()}"


def _typst_figure(figure: Diagram) -> str:
    return f"bytes({typst_string(figure.svg(embed_font=False))})"


MARKUPS = {
    "pdf": Markup("typ", printers.typst, typst_blocks, _typst_figure),
    "tex": Markup("tex", printers.latex, latex_blocks, lambda figure: figure.tikz()),
    "md": Markup("md", printers.markdown, markdown_blocks, _address),
    "html": Markup("html", printers.html, html_blocks, _address),
}
FORMATS = (*MARKUPS, "xml")


def read_format(name: str) -> str:
    format = name.lower().removeprefix(".")
    format = {"latex": "tex", "markdown": "md", "htm": "html", "moodle": "xml"}.get(format, format)
    if format not in FORMATS:
        choices = listed((f".{known}" for known in FORMATS), "or")
        raise InputError(f"a sheet cannot be saved as '.{format}'. Use {choices}.")
    return format


def _built_in_path(format: str) -> Path:
    return Path(__file__).with_name("templates") / f"sheet.{MARKUPS[format].suffix}"


def built_in_template(format: str) -> str:
    return read_text(_built_in_path(format))


def typeset(sheet: Paper, format: str, template: Path | None = None) -> Callable[[], bytes]:
    """Fill in the built-in template, or the user's own.

    Returns the function that makes the file of that. Only this last step may run in another thread.
    """
    if (format := read_format(format)) == "xml":
        if template:
            raise InputError("Moodle XML has no template. Leave the template out.")
        return partial(bytes, moodle_xml(sheet))
    template = template or _built_in_path(format)
    with located(template):
        if (suffix := f".{MARKUPS[format].suffix}") not in map(str.lower, template.suffixes):
            raise InputError(
                f"a template for .{format} ends in {suffix}. "
                f"'hopmap sheet --print-template {format}' gives one to start from."
            )
        text = _filled(read_text(template), sheet, format)
    if format == "pdf":
        return partial(_pdf, text, template, _fonts(not has_glyphs("".join(set(text)))))
    if format == "tex":  # A user's template need not define them.
        used = (line for name, line in LATEX_COMMANDS.items() if name in text and line not in text)
        text = text.replace(_LATEX_START, "\n".join([*used, _LATEX_START]), 1)
    return re.sub(r"\n{3,}", "\n\n", text).encode


@lru_cache(maxsize=8)
def _template(source: str, format: str) -> Any:
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined,
        finalize=MARKUPS[format].written,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string(source)


def _names(sheet: Paper) -> dict[str, object]:
    """Return what a template can use."""
    (section,), style = sheet.sections, sheet.style
    rules = list(section.rules)
    if section.precision and not sheet.solutions:
        rules.append(section.precision)
    return {
        "title": sheet.title,
        "solutions": sheet.solutions,
        "network": section.network,
        "is_narrow": section.is_narrow,
        "wiring": section.wiring,
        "conventions": Words.of(together(*(rule.tree for rule in rules)), style),
        "rules": rules,
        "questions": section.questions,
        "figures": section.figures,
        "language": Verbatim(style.locale.language),
        "stylesheet": Verbatim(stylesheet()),
        "typst_string": lambda text: Verbatim(typst_string(str(text))),
        "say": lambda template, **holes: Words.of(Message(template, holes), style),
    }


def _filled(source: str, sheet: Paper, format: str) -> str:
    from jinja2 import TemplateError

    names = _names(sheet)
    try:
        template = _template(source, format)
        text: str = template.render(names, cyrillic=False)
        if format == "tex" and re.search("[\u0400-\u04ff]", text):
            text = template.render(names, cyrillic=True)
    except (
        TemplateError,
        ArithmeticError,
        LookupError,
        TypeError,
        ValueError,
        RecursionError,
    ) as error:
        raise InputError(f"line {_line_of(error)}: {error}. Mend the template.") from None
    return text


def _line_of(error: Exception) -> int | None:
    if hasattr(error, "lineno"):
        return int(error.lineno)
    frames = traceback.extract_tb(error.__traceback__)
    return next((f.lineno for f in reversed(frames) if f.filename == "<template>"), 1)


def _pdf(source: str, template: Path, fonts: Any) -> bytes:
    """Compile Typst. It can read files, such as a logo, only from the template's folder."""
    import typst

    places: dict[str, Any] = {"root": str(template.parent), "font_paths": fonts}
    try:
        return bytes(typst.compile(source.encode(), timestamp=0, **places))
    except typst.TypstError as error:
        raise InputError(f"{template}: Typst says: {error}. Mend the template.") from None


@cache
def _fonts(with_system_fonts: bool) -> Any:
    import typst

    return typst.Fonts(with_system_fonts, True, [str(font_folder())])
