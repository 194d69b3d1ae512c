"""The words that the page shows before Python has started."""

from importlib import import_module
from pkgutil import iter_modules

from hopmap.site import screens
from hopmap.text.message import say, say_as
from hopmap.text.style import Locale, Style, languages
from hopmap.text.values import as_text

_FRAME = {
    "practise": say_as("tab", "Practise"),
    "check": say_as("tab", "Check"),
    "memory": say_as("tab", "Memory"),
    "explore": say_as("tab", "Explore"),
    "language": say("Language"),
    "own name": say_as("the name of your own language, in place of this one", "English"),
    "starting": say("hopmap is starting. You can type meanwhile."),
    "working": say("Working…"),
    "cancel": say_as("button", "Cancel"),
    "cancelled": say("The job was cancelled."),
    "not loaded": say("Part of this site did not load. Check your connection, and try again."),
    "failed": say("hopmap failed at this job. What you typed is kept."),
}


def words() -> dict[str, dict[str, str]]:
    """Return the words of each language. A screen's have keys such as ``check.title``."""
    messages = dict(_FRAME)
    for module in iter_modules(screens.__path__):
        own = import_module(f"{screens.__name__}.{module.name}").WORDS
        messages |= {f"{module.name}.{key}": message for key, message in own.items()}
    texts = {key: translated(message) for key, message in messages.items()}
    return {language: {key: x[language] for key, x in texts.items()} for language in languages()}


def translated(text: object) -> dict[str, str]:
    return {language: as_text(text, Style(locale=Locale(language))) for language in languages()}
