"""The messages in the source. Run this module to bring every catalogue's entries up to date.

It keeps translations, adds new messages untranslated, and drops those that are gone. Give it the
code of a new language, such as ``de``, to start that catalogue.
"""

import sys
from collections import defaultdict
from pathlib import Path

import polib
from babel.messages.extract import extract_from_dir
from babel.messages.plurals import get_plural

import hopmap
from hopmap.text.style import CATALOGUES, languages

KEYWORDS = {"say": (1,), "say_count": (1, 2), "say_as": ((1, "c"), 2), "pgettext": ((1, "c"), 2)}


def messages():
    """Return the files that use each message, by its context, text and plural."""
    found = defaultdict(set)
    source = Path(hopmap.__file__).parent
    for file, _, text, _, context in extract_from_dir(source, keywords=KEYWORDS):
        singular, plural = text if isinstance(text, tuple) else (text, "")
        found[context, singular, plural].add(Path(file).as_posix())
    return found


def key(entry):
    return entry.msgctxt, entry.msgid, entry.msgid_plural


def plural_forms(catalogue):
    return int(catalogue.metadata["Plural-Forms"].split(";")[0].partition("=")[2])


def update(language, wanted):
    path = CATALOGUES / f"{language}.po"
    catalogue = polib.pofile(path, wrapwidth=0) if path.exists() else polib.POFile(wrapwidth=0)
    catalogue.metadata.setdefault("Language", language)
    catalogue.metadata.setdefault("Content-Type", "text/plain; charset=UTF-8")
    catalogue.metadata.setdefault("Plural-Forms", get_plural(language).plural_forms)
    known = {key(entry): entry for entry in catalogue}
    catalogue.clear()
    for message, files in sorted(wanted.items(), key=lambda item: min(item[1])):
        context, text, plural = message
        forms = dict.fromkeys(range(plural_forms(catalogue)), "") if plural else {}
        new = polib.POEntry(msgctxt=context, msgid=text, msgid_plural=plural, msgstr_plural=forms)
        catalogue.append(entry := known.get(message, new))
        entry.occurrences = [(min(files), "")]
    catalogue.save(path)


if __name__ == "__main__":
    wanted = messages()
    for code in sys.argv[1:] or languages()[1:]:
        update(code, wanted)
