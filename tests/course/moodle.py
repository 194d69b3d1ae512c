"""A model of Moodle 4.5: how it imports a bank, marks the boxes, and downloads the responses."""

import csv
import html
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import fromstring

BOX = re.compile(
    r"\{(\d*):(NUMERICAL|SHORTANSWER|MULTICHOICE|MULTIRESPONSE_H):(.+?)(?<!\\)\}", re.S
)
NUMBER = r"-?\d+(?:\.\d+)?"
WORDS = {
    "en": "Last name|First name|Email address|Status|Started|Grade/10.00|Question|Response|part",
    "cs": "Příjmení|Křestní jméno|E-mailová adresa|Stav|Započetí|Známka/10,00|Úloha|Odpověď|část",
    "sk": "Priezvisko|Krstné meno|E-mailová adresa|Stav|Začiatok|Známka/10,00|Otázka|Odpoveď|časť",
    "uk": "Прізвище|Ім'я|Електронна пошта|Стан|Розпочато|Оцінка/10,00|Питання|Відповідь|частина",
}


@dataclass
class Part:
    weight: int
    type: str
    answers: list[str]
    right: list[str]

    @staticmethod
    def of(weight, type, text):
        options = text.split("~")
        assert not re.search(r"(?<!&)#", text), "it would begin a feedback"
        answers = [html.unescape(each.removeprefix("=")) for each in options]
        right = [answer for answer, each in zip(answers, options, strict=True) if each[0] == "="]
        assert right and (len(right) == 1 or type == "MULTIRESPONSE_H")
        assert len(set(answers)) > 1 or "MULTI" not in type
        assert type != "NUMERICAL" or all(re.fullmatch(f"{NUMBER}(:{NUMBER})?", x) for x in answers)
        return Part(int(weight), type, answers, right)

    @property
    def key(self):
        if self.type == "NUMERICAL":
            return self.right[0].partition(":")[0]
        return "; ".join(self.right).replace(r"\*", "*")

    @property
    def width(self):
        return max(len(answer.partition(":")[0]) for answer in self.answers)

    def earns(self, typed):
        if self.type == "MULTIRESPONSE_H":
            ticks = sum(1 if each in self.right else -1 for each in typed.split("; "))
            return max(ticks, 0) / len(self.right)
        if self.type != "NUMERICAL":
            return typed == self.key
        centre, tolerance = map(float, self.right[0].split(":"))
        return bool(typed) and centre - tolerance <= float(typed) <= centre + tolerance


@dataclass
class Question:
    element: object
    text: str
    parts: list[Part]

    @property
    def keys(self):
        return [part.key for part in self.parts]

    def share(self, typed):
        earned = sum(x.weight * x.earns(text) for x, text in zip(self.parts, typed, strict=True))
        return earned / sum(part.weight for part in self.parts)

    @property
    def summary(self):
        def gap(box):
            part = Part.of(*box.groups())
            return "{" + "; ".join(part.answers) + "}" if "MULTI" in part.type else "_____"

        return html.unescape(re.sub("<[^>]*>", " ", BOX.sub(gap, self.text)))


def imported(content):
    """Return the questions by category."""
    assert content.startswith(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    bank = {}
    for element in fromstring(content):
        if element.get("type") == "category":
            category = bank[element.findtext("category/text")] = []
            continue
        text = element.findtext("questiontext/text")
        parts = [Part.of(*box) for box in BOX.findall(text)]
        assert element.findtext("name/text") and len(parts) == text.count("{")
        assert bool(parts) == (element.get("type") == "cloze")
        assert not parts or 0 < sum(part.weight for part in parts) < 100_000
        category.append(Question(element, text, parts))
    return bank


def downloaded(text):
    """PHP's strip_tags takes a < for the start of a tag, unless a space follows."""
    return re.sub(r"<(?!\s)[^>]*>?", "", text).replace("\n", " ").strip()


def download(path, attempts, language="en", with_text=True):
    """Write the responses report. An attempt has each question with what was typed, or None."""
    *header, question, response, part = WORDS[language].split("|")
    words = [question, response] if with_text else [response]
    slots = range(1, max(map(len, attempts.values())) + 1)
    rows = [[*header, *(f"{word} {slot}" for slot in slots for word in words)]]
    for student, attempt in attempts.items():
        row = ["Student", student, f"{student}@example.invalid", "", "4 January 2027  9:30 AM", "0"]
        for drawn, typed in attempt:
            if isinstance(typed, list):
                typed = "; ".join(f"{part} {n}: {text}" for n, text in enumerate(typed, 1))
            row += [downloaded(drawn.summary), downloaded(typed or "-")][-len(words) :]
        rows.append(row + ["-"] * (len(rows[0]) - len(row)))
    with Path(path).open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream).writerows(rows)
    return path
