"""A sheet through its template. Whatever a template prints is escaped for its format."""

import re
import traceback
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from hopmap.course.papers.contents import Item, Paper, Section, Words
from hopmap.course.papers.moodle import moodle_bank
from hopmap.errors import InputError, located
from hopmap.figures.figure import Figure
from hopmap.figures.render.style import font_folder, has_glyphs
from hopmap.storage import read_text
from hopmap.text.document import Block, Heading, Paragraph, opened
from hopmap.text.html import html, html_blocks, html_boxes, stylesheet
from hopmap.text.latex import LATEX_COMMANDS, latex, latex_blocks, latex_boxes
from hopmap.text.layout import Boxes
from hopmap.text.markdown import markdown, markdown_blocks, markdown_boxes
from hopmap.text.message import Message, say, together
from hopmap.text.style import listed
from hopmap.text.tree import Node
from hopmap.text.typst import typst, typst_blocks, typst_boxes, typst_string

_TEMPLATE_FAULTS = (ArithmeticError, LookupError, TypeError, ValueError, RecursionError)
_LATEX_START = r"\begin{document}"
TEMPLATE_WORDS = (
    say("Question {id}"),
    say("Answer"),
    say("Figures"),
    say("Variant"),
    say("Name"),
    say("Date"),
    say("Continued on the next page."),
)
"""What the built-in templates pass to ``say``. They stand here so that they get translated."""


class Verbatim(str):
    """hopmap's own markup, which is not escaped."""


@dataclass(frozen=True)
class Markup:
    """How a format writes text, blocks, a figure and boxes. `suffix` is that of its template."""

    suffix: str
    text: Callable[[Node], str]
    blocks: Callable[[Sequence[Block]], str]
    figure: Callable[[Any], str]
    boxes: Callable[[Boxes], str]

    def written(self, value: object) -> str:
        if isinstance(value, Verbatim):
            return value
        if isinstance(value, Words):
            return self.text(value.tree)
        if isinstance(value, Figure):
            return self.figure(value)
        if isinstance(value, list) and value and isinstance(value[0], Boxes):
            return "\n\n".join(map(self.boxes, value))
        if isinstance(value, Block):
            value = [value]
        if isinstance(value, list | tuple) and all(isinstance(item, Block) for item in value):
            return self.blocks(opened(value)).strip()
        return self.text(str(value))


def _address(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{b64encode(figure.render('svg')).decode()}"


def _typst_figure(figure: Figure) -> str:
    return f"bytes({typst_string(figure.svg(embed_font=False))})"


MARKUPS = {
    "pdf": Markup("typ", typst, typst_blocks, _typst_figure, typst_boxes),
    "tex": Markup("tex", latex, latex_blocks, lambda figure: figure.tikz(), latex_boxes),
    "md": Markup("md", markdown, markdown_blocks, _address, markdown_boxes),
    "html": Markup("html", html, html_blocks, _address, html_boxes),
}
FORMATS = (*MARKUPS, "xml")


def read_format(name: str, template: Path | None = None) -> str:
    format = name.lower().removeprefix(".")
    format = {"latex": "tex", "markdown": "md", "htm": "html", "moodle": "xml"}.get(format, format)
    if format not in FORMATS:
        choices = listed((f".{known}" for known in FORMATS), "or")
        raise InputError(f"a sheet cannot be saved as '.{format}'. Use {choices}.")
    if format == "xml" and template:
        raise InputError("Moodle XML has no template. Leave the template out.")
    return format


def _built_in_path(format: str) -> Path:
    return Path(__file__).with_name("templates") / f"sheet.{MARKUPS[format].suffix}"


def built_in_template(format: str) -> str:
    return read_text(_built_in_path(format))


def typeset(sheet: Paper, format: str, template: Path | None = None) -> Callable[[], bytes]:
    """Fill in the built-in template, or the user's own.

    Returns the function that makes the file of that. Only this last step may run in another thread.
    """
    format = read_format(format, template)
    if format == "xml":
        return partial(bytes, moodle_bank({"": sheet}, sheet.title))
    for item in sheet.questions:
        if format == "tex" and any("tex" not in each.formats for each in item.figures):
            raise InputError(
                f"question {item.id}: LaTeX cannot draw its figure. Save the "
                "sheet as .pdf, or include a file from 'hopmap draw' yourself."
            )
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


def _as_one_problem(sheet: Paper) -> dict[str, object]:
    """Return the names for a template that knows of one network, and no boxes.

    Each of several problems then opens the text of its first question.
    """

    def rules_of(section: Section) -> list[Words]:
        return [*section.rules, *filter(None, [] if sheet.solutions else [section.precision])]

    def questions_of(section: Section) -> list[Item]:
        first, *others = section.questions
        rules = (Paragraph(rule.tree) for rule in rules_of(section))
        text = [Heading(section.heading.tree), *section.network, *rules, *first.text]
        return [replace(first, text=text) if section.id else first, *others]

    section = sheet.sections[0]
    rules = [] if section.id else rules_of(section)
    shown = (figure for item in sheet.questions for figure in item.figures)
    return {
        "network": () if section.id else section.network,
        "is_narrow": section.is_narrow,
        "wiring": () if section.id else section.wiring,
        "conventions": Words.of(together(*(rule.tree for rule in rules)), sheet.style),
        "rules": rules,
        "questions": [item for each in sheet.sections for item in questions_of(each)],
        "figures": [*shown, *(figure for each in sheet.sections for figure in each.figures)],
    }


def _names(sheet: Paper) -> dict[str, object]:
    """Return what a template can use."""
    style, roundings = sheet.style, (section.rounding for section in sheet.sections)
    return _as_one_problem(sheet) | {
        "title": sheet.title,
        "subtitle": sheet.subtitle,
        "marking": sheet.marking,
        "course": sheet.course,
        "variant": sheet.variant,
        "instructions": [*sheet.instructions, *dict.fromkeys(filter(None, roundings))],
        "points_table": sheet.points_table,
        "solutions": sheet.solutions,
        "problems": sheet.sections,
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
    except (TemplateError, *_TEMPLATE_FAULTS) as error:
        raise InputError(f"line {_line_of(error)}: {error}. Mend the template.") from None
    return text


def _line_of(error: Exception) -> int | None:
    """Jinja puts the template's lines into the traceback, also for an error of syntax."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((x.lineno for x in frames if x.filename in ("<template>", "<unknown>")), 1)


def _pdf(source: str, template: Path, fonts: Any) -> bytes:
    """Compile Typst. It can read files, such as a logo, only from the template's folder."""
    import typst as compiler

    places: dict[str, Any] = {"root": str(template.parent), "font_paths": fonts}
    try:
        return bytes(compiler.compile(source.encode(), timestamp=0, **places))
    except compiler.TypstError as error:
        raise InputError(f"{template}: Typst says: {error}. Mend the template.") from None


@cache
def _fonts(with_system_fonts: bool) -> Any:
    import typst as compiler

    return compiler.Fonts(with_system_fonts, True, [str(font_folder())])
