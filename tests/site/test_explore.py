"""The Explore screen. What it shares with the one-file page is tested with that."""

import re
from fractions import Fraction

import pytest
from playwright.sync_api import expect

import hopmap
from hopmap.figures.options import Options
from hopmap.figures.views.explorer import Explorer
from hopmap.site.explore import explorer, level

SETTINGS = {"size": "2", "units": "binary", "update": "random", "tie": "keep", "firing": "glauber"}


def test_the_map_follows_the_weights_and_keeps_the_last_that_could_be_read(visit):
    page = visit("#explore").locator("#explore-screen")
    expect(page.locator(".node")).to_have_count(8)
    page.locator(".node", has_text="011").click()
    page.get_by_role("button", name="Edit").click()
    first, twin = page.get_by_label("w23").all()
    first.fill("1/")
    first.press("3")  # A digit that is typed flips no unit.
    expect(page.locator("td.field")).to_have_text(["0.1", "13/30", "−4/15"])
    expect(twin).to_have_value("1/3")
    expect(first).to_be_focused()
    weights = {"w12": "-0.6", "w13": "0.5", "w23": "1/3"}
    net = hopmap.Hopfield(units="binary", weights=weights, thresholds=["-0.2", "-0.1", "0.6"])
    law = [f"{chance:.2f}" for chance in hopmap.stationary(net, temperature="0.2").values()]
    expect(page.locator("li .probability")).to_have_text(law)

    twin.fill("<img src=x>")
    expect(page.locator(".notice")).to_contain_text("“<img src=x>” is not a number")
    expect(first).to_have_attribute("aria-invalid", "true")
    expect(twin).to_have_value("<img src=x>")
    expect(page.locator("li .probability")).to_have_text(law)

    twin.fill("1/3")
    page.get_by_label("Number of units").select_option("2")
    expect(page.locator(".node")).to_have_count(4)
    expect(page.locator(".notice")).to_be_hidden()

    page.get_by_label("Number of units").select_option("3")
    page.page.select_option("#language", "cs")
    expect(page.locator("li .probability")).to_have_text([x.replace(".", ",") for x in law])
    page.page.select_option("#language", "en")
    expect(page.locator("li .probability")).to_have_text(law)


def test_the_slider_fetches_each_temperature_for_the_network_that_is_shown(visit):
    page = visit("#explore").locator("#explore-screen")
    page.page.reload()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("w23").first.fill("2")
    expect(page.locator(".matrix td", has_text=re.compile("^2$"))).to_have_count(2)
    page.get_by_label("w23").first.fill("x")
    expect(page.locator(".notice")).to_contain_text("is not a number")
    slider = page.get_by_role("slider", name="temperature")
    slider.press("Home")
    slider.press("End")
    expect(slider).to_have_attribute("aria-valuetext", "T = 2")
    weights = {"w12": "-0.6", "w13": "0.5", "w23": 2}
    net = hopmap.Hopfield(units="binary", weights=weights, thresholds=["-0.2", "-0.1", "0.6"])
    law = [f"{chance:.2f}" for chance in hopmap.stationary(net, temperature=2).values()]
    expect(page.locator("li .probability")).to_have_text(law)
    page.get_by_label("w23").first.fill("0.4")


def test_an_edit_computes_one_temperature_and_the_others_are_those_of_the_page():
    boxes = {"settings": SETTINGS, "weights": {"w12": "1"}, "thresholds": {"θ1": "", "θ2": "1/2"}}
    stops = explorer("en", temperature="0.2", **boxes)["data"]["levels"]
    assert [stop["value"] for stop in stops if "next" in stop] == ["1/5"]
    net = hopmap.Hopfield(units="binary", weights={"w12": 1}, thresholds=[0, "1/2"])
    whole = Explorer(net, Options(temperature=(Fraction(1, 5),))).data()["levels"]
    assert [level("en", stop["value"], **boxes) for stop in stops] == whole


def test_a_phone_holds_it_and_its_keys_rest_while_another_screen_shows(visit):
    page = visit("#explore")
    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#explore-screen .node", has_text="000").click()
    page.keyboard.press("m")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    visit("#memory")
    expect(page.locator("#explore-screen")).to_be_hidden()
    page.keyboard.press("m")
    expect(page.locator("#explore-screen .status b")).to_have_text("Step 1,000.")


@pytest.mark.parametrize(("typed", "shown"), [("−0,5", "−0.5"), (" ", "0"), ("2/3", "2/3")])
def test_a_box_takes_numbers_as_people_type_them(typed, shown):
    data = explorer("en", SETTINGS, {"w12": typed}, {"θ1": "", "θ2": ""}, "1/4")["data"]
    assert data["matrices"][0]["rows"][1][0]["text"] == shown
    assert data["levels"][data["level"]]["value"] == "1/4"


@pytest.mark.parametrize("typed", ["-", "a", "1/0", "1e999999999", "nan"])
def test_a_box_that_cannot_be_read_is_named(typed):
    reply = explorer("en", SETTINGS, {"w12": "1"}, {"θ1": "", "θ2": typed}, "0")
    assert reply["unread"] == ["θ2"]
    assert "data" not in reply
