"""The words with which class sheets head their columns. The catalogues hold their translations."""

import re
import unicodedata
from functools import cache, lru_cache

from hopmap.text.message import Message, say_as, words_for

STUDENT = say_as("answer words", "student|students|student id|student number|student no|id number")
LOGIN = say_as("answer words", "username|login")
EMAIL = say_as("answer words", "email address|e-mail address|email|e-mail")
ENROLMENT = say_as("answer words", "matriculation number")
FULL_NAME = say_as("answer words", "student name|full name|name|your name|name and surname")
FIRST_NAME = say_as("answer words", "first name|given name")
SURNAME = say_as("answer words", "surname|last name")
VARIANT = say_as("answer words", "variant|version")
TIMESTAMP = say_as("answer words", "timestamp")
ATTEMPT = say_as("answer words", "attempt")
STARTED = say_as("answer words", "started|started on")
COMPLETED = say_as("answer words", "completed|submitted")
SCORE = say_as("answer words", "score|total score")
RESPONSE = say_as("answer words", "response")
QUESTION = say_as("answer words", "q|question|answer|task|problem")
REMARKS = say_as("answer words", "note|notes|comment|comments|remark|remarks")
FOOTER = say_as("answer words", "total|average|overall average")

# German sheets are read too, though there is no German catalogue.
_GERMAN = {
    EMAIL: "e mail adresse",
    ENROLMENT: "matrikelnummer",
    FIRST_NAME: "vorname",
    SURNAME: "nachname",
    VARIANT: "variante",
    TIMESTAMP: "zeitstempel",
    STARTED: "begonnen|begonnen am",
    COMPLETED: "beendet|abgeschlossen",
    SCORE: "punktzahl",
    RESPONSE: "antwort",
    QUESTION: "frage",
}
_ENGLISH = (
    *(STUDENT, LOGIN, EMAIL, ENROLMENT, FULL_NAME, FIRST_NAME, SURNAME, VARIANT, TIMESTAMP),
    *(ATTEMPT, STARTED, COMPLETED, SCORE, RESPONSE, QUESTION, REMARKS, FOOTER),
)


@lru_cache(maxsize=1024)
def bare(text: str) -> str:
    """Return a heading without its letter case, accents and punctuation."""
    letters = (x for x in unicodedata.normalize("NFKD", text) if not unicodedata.combining(x))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def means(text: str, meaning: Message) -> bool:
    """Return whether `text` is a word for `meaning`, in any language and however it is typed.

    >>> means("E-Mail", EMAIL), means("PRIJMENI", SURNAME), means("Варіант", VARIANT)
    (True, True, True)
    """
    words = bare(text)
    # Opening the catalogues takes time, which a plain English sheet need not pay.
    if not re.fullmatch(r"\D{2,}", words) or any(words in english(each) for each in _ENGLISH):
        return words in english(meaning)
    return words in _translated(meaning)


@cache
def english(meaning: Message) -> list[str]:
    """Return the English words for a meaning, the most telling first."""
    return list(map(bare, meaning.template.split("|")))


@cache
def _translated(meaning: Message) -> set[str]:
    return set(map(bare, [*words_for(meaning), *_GERMAN.get(meaning, "").split("|")]))
