"""The Memory screen."""

from fractions import Fraction
from itertools import pairwise

import pytest
from playwright.sync_api import expect

import hopmap
from hopmap.site.memory import noisy, recall

PIXELS = "cells => cells.map(cell => cell.ariaPressed === 'true' ? '+' : '-').join('')"
STRIPES = {"Rows": ("+" * 10 + "-" * 10) * 5, "Columns": "+-" * 50, "Half": "+" * 40 + "-" * 60}
PICTURES = [{"name": name, "pixels": pixels} for name, pixels in STRIPES.items()]


def drawn(screen):
    return screen.locator(".canvas button").evaluate_all(PIXELS)


def press(screen, name):
    screen.get_by_role("button", name=name, exact=True).click()


def test_a_noisy_picture_is_recalled_and_much_noise_gives_its_negative(visit):
    screen = visit("#memory").locator("#memory-screen")
    ending = screen.locator(".results > .outcome strong")
    for name in ("Fish", "Tree", "Key"):
        press(screen, name)
        press(screen, "Run")
        expect(ending).to_have_text(f"pattern {name}")
        expect(screen.locator(".changes")).to_have_text("0 pixels changed")
    key = drawn(screen)
    screen.get_by_label("Noise").fill("10")
    press(screen, "Step")
    expect(screen.locator(".changes")).to_have_text("1 pixel changed")
    expect(ending).to_have_text("")
    expect(screen.locator(".line.main text").last).to_have_text("Key 0.82")
    press(screen, "Run")
    expect(ending).to_have_text("pattern Key")
    assert drawn(screen) == key
    assert screen.locator(".canvas .changed").count() == 10

    screen.get_by_label("Noise").fill("95")
    press(screen, "Run")
    expect(ending).to_have_text("negative of pattern Key")
    expect(screen.locator(".earlier strong").first).to_have_text("pattern Key")
    screen.page.select_option("#language", "cs")
    expect(screen.locator(".line.main text").last).to_contain_text("−1,00")
    screen.page.select_option("#language", "en")


def test_a_drawing_by_pointer_and_keys_is_stored_under_its_name(visit):
    page = visit("#memory")
    page.set_viewport_size({"width": 360, "height": 700})
    screen, name = page.locator("#memory-screen"), "<img src=x>{n}$"
    for first in ("Fish", "Tree", "Key"):
        press(screen, first)
        press(screen, f"Forget: {first}")
    press(screen, "Run")
    expect(screen.locator(".notice")).to_contain_text("Nothing is stored")

    press(screen, "Clear")
    cells = screen.locator(".canvas button")
    cells.nth(20).drag_to(cells.nth(24), steps=2)
    cells.first.focus()
    for key in ("ArrowDown", "ArrowRight", "Space"):
        page.keyboard.press(key)
    picture = drawn(screen)
    assert [at for at, mark in enumerate(picture) if mark == "+"] == [11, 20, 21, 22, 23, 24]

    screen.get_by_label("Name of the drawing").fill(name)
    press(screen, "Store my drawing")
    cells.nth(22).click()
    assert drawn(screen)[22] == "-"
    press(screen, "Run")
    expect(screen.locator(".results > .outcome strong")).to_have_text(f"pattern {name}")
    assert drawn(screen) == picture
    assert not screen.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert name in page.evaluate("Object.values(localStorage).join()")
    press(screen, "Bring back the first pictures")
    expect(screen.locator(".choose")).to_have_text(["Fish", "Tree", "Key", name])


@pytest.mark.parametrize("flips", [0, 30, 50, 100])
def test_every_frame_has_its_exact_energy_and_overlaps(flips):
    start = noisy("en", STRIPES["Half"], flips, seed=1)
    assert sum(a != b for a, b in zip(start, STRIPES["Half"], strict=True)) == flips
    frames = recall("en", PICTURES, start)["frames"]
    net = hopmap.Hopfield(units="bipolar", patterns=list(STRIPES.values()), scale="1/N")
    for frame in frames:
        printed = [
            Fraction(x["text"].replace("−", "-")) for x in frame["energy"] + frame["overlap"]
        ]
        agreeing = [sum(map(str.__eq__, frame["pixels"], x)) for x in STRIPES.values()]
        overlaps = [Fraction(2 * count - 100, 100) for count in agreeing]
        assert printed == [hopmap.energy(net, frame["pixels"]), *overlaps]
    assert all(a["energy"][0]["y"] > b["energy"][0]["y"] for a, b in pairwise(frames))
    assert frames[0]["pixels"] == start
    assert hopmap.stable(net, frames[-1]["pixels"])


def test_a_mixture_is_named_by_its_pictures():
    majority = "".join(max("+-", key=x.count) for x in zip(*STRIPES.values(), strict=True))
    reply = recall("en", PICTURES, majority)
    assert reply["ending"].replace("\xa0", " ") == "mixture sgn(Rows + Columns + Half)"
    assert not reply["isPattern"]
