"""Practise and Check, used in Chromium as a student would."""

import base64
import json
import re

import pytest
from playwright.sync_api import expect

import hopmap

MARKUP = "<img src=x onerror=alert(1)>"


def fill(form, *texts):
    for box, text in zip(form.locator(".boxes input").all(), texts, strict=True):
        box.fill(text)
    box.press("Enter")


def tick(form, *states):
    for state in states:
        form.get_by_label(re.compile(re.escape(state) + "$")).check()
    form.locator(".primary").click()


def link(**form):
    empty = {"source": "weights", "conventions": {}, "arguments": {}, "boxes": []}
    return "#check/" + base64.urlsafe_b64encode(json.dumps(empty | form).encode()).decode()


@pytest.fixture
def practise(visit):
    """The first problem, with its own numbers and nothing typed."""
    page = visit("#practise")
    page.evaluate("localStorage.clear()")
    page.get_by_role("button", name="Storing patterns").click()
    expect(page.locator("#practise-screen h1")).to_have_text("One pattern")
    page.get_by_role("button", name="Fields and energy").click()
    expect(page.locator("#practise-screen h1")).to_have_text("Three units")
    return page.locator("#practise-screen")


def test_a_mistake_is_named_and_carried_until_it_is_mended(practise):
    fields, step = practise.locator("form").nth(0), practise.locator("form").nth(1)
    fill(fields, "0,4", "-0.3", "1.2")
    expect(fields.locator(".verdict")).to_contain_text("thresholds have the wrong sign")
    assert "0.6" not in fields.locator(".verdict").inner_text()
    for unit in (0, 1, 1, 2):
        step.locator(".unit").nth(unit).press("Space")
    step.locator(".primary").press("Enter")
    expect(step.locator(".verdict")).to_contain_text("Carried")

    fill(fields, "0.6", "0.1", "-1/4")
    expect(fields.locator("[aria-invalid=true]")).to_have_value("-1/4")
    fill(fields, "0.6", "0.1", "-1/(2+3)")
    expect(fields.locator(".reading")).to_contain_text("Read as")
    expect(fields.locator(".verdict")).to_contain_text("Right")
    expect(step.locator(".verdict")).to_contain_text("Not yet")


def test_what_cannot_be_read_is_not_wrong_and_the_working_comes_in_steps(practise):
    fields = practise.locator("form").first
    fill(fields, MARKUP, "0", "0")
    expect(fields.locator(".verdict")).to_have_attribute("data-verdict", "unreadable")
    assert not practise.locator("img").count()
    fields.get_by_role("button", name="Show the first step").click()
    expect(fields.locator(".working")).to_contain_text("Step 1 of")
    assert not fields.locator(".working .answer").count()
    practise.get_by_role("button", name="Worked solution").click()
    expect(fields.locator(".working .answer")).to_have_count(3)


@pytest.mark.parametrize(("peeks", "dots"), [(False, "●○○○○"), (True, "○○○○○")])
def test_a_problem_earns_a_dot_unless_an_answer_was_shown(practise, peeks, dots):
    practise.get_by_role("button", name="Storing patterns").click()
    expect(practise.locator("h1")).to_have_text("One pattern")
    if peeks:
        practise.get_by_role("button", name="Worked solution").click()
        expect(practise.locator(".working .answer").last).to_be_visible()
    weights, energy, stable = practise.locator("form").all()
    fill(weights, *["0", "-1", "-1", "-1", "0", "1", "-1", "1", "0"])
    fill(energy, "-3")
    tick(stable, "-++", "+--")
    expect(practise.locator("[data-verdict=correct]")).to_have_count(3)
    expect(practise.locator(".dots").nth(1)).to_have_text(dots)


def test_new_numbers_replace_the_problem_and_its_figure(practise):
    figure = practise.locator(".figure").inner_text()
    practise.locator("input").first.fill("7")
    practise.get_by_role("button", name="New numbers").click()
    expect(practise.locator("input").first).to_have_value("")
    assert practise.locator(".figure").inner_text() not in ("", figure)


def test_another_language_keeps_what_was_typed(practise):
    page = practise.page
    practise.locator("input").first.fill("0,6")
    page.locator("#language").select_option("cs")
    expect(practise.locator(".side").first).to_contain_text("0,5")
    expect(page.locator("html")).to_have_attribute("lang", "cs")
    expect(practise.locator("input").first).to_have_value("0,6")
    page.locator("#language").select_option("en")


@pytest.fixture
def check(visit):
    network = {"kind": "hopfield", "units": "bipolar", "weights": "0 1 -2\n1 0 1\n-2 1 0"}
    page = visit(link(network=network, ask="stable_states"))
    expect(page).to_have_url(re.compile("#check$"))
    screen = page.locator("#check-screen")
    expect(screen.locator("#ask")).to_have_value("stable_states")
    expect(screen.locator(".chip")).to_have_count(9)
    expect(screen.locator(".chip :checked")).to_have_count(0)
    return screen


@pytest.mark.parametrize(
    ("states", "verdict"), [(["-++", "++-"], "correct"), (["-++", "++-", "+--", "--+"], "wrong")]
)
def test_an_open_convention_is_settled_with_a_button(check, states, verdict):
    tick(check.locator("form"), *states)
    expect(check.locator(".verdict")).to_contain_text("It depends")
    check.get_by_role("button", name="turns the unit on").click()
    expect(check.locator(".verdict")).to_have_attribute("data-verdict", verdict)
    expect(check.locator("[name=tie]")).to_have_value("on")


def test_the_map_follows_edits_and_outlives_a_bad_network_and_a_bad_link(check, visit):
    check.locator("textarea").fill("0 7\n7 0")
    expect(check.locator(".picture tr")).to_have_count(5)
    check.locator("textarea").fill("0 7\n7")
    expect(check.get_by_role("status").first).to_contain_text("weights")
    expect(check.locator(".picture .figure")).to_contain_text("−7")
    visit("#check/eyJzb3VyY2")
    expect(check.get_by_role("alert")).to_contain_text("cut short")
    expect(check.locator("textarea")).to_have_value("0 7\n7")


def test_a_link_and_a_saved_file_hold_the_whole_problem(check, visit):
    check.locator("[name=tie]").select_option("off")
    check.locator("#ask").select_option("energy")
    check.locator("[name=state]").fill("++-")
    check.locator(".single input").fill("-2")
    with check.page.expect_download() as saving:
        check.get_by_role("button", name="Save as").click()
    saved = hopmap.load(saving.value.path())
    assert saved.network.conventions.tie == "off"
    assert [result.verdict for result in hopmap.check(saved)] == ["correct"]

    check.get_by_role("button", name="Copy a link").click()
    address = check.locator(".sharing input[readonly]").input_value()
    check.locator("textarea").fill("0 1\n1 0")
    visit(address[address.index("#") :])
    expect(check.locator("textarea")).to_have_value(re.compile("-2 1 0"))
    expect(check.locator(".picture tr")).to_have_count(9)
    check.locator(".primary").click()
    expect(check.locator(".verdict")).to_contain_text("Right")


def test_text_in_an_opened_file_stays_text(check):
    text = f"""
    [network]
    units = "binary"
    weights = {{ w12 = -1 }}
    names = ["{MARKUP}", "</text><script>"]
    [[question]]
    id = "{MARKUP}"
    ask = "field"
    state = "11"
    unit = 1
    """
    file = {"name": "net.toml", "mimeType": "text/plain", "buffer": text.encode()}
    check.locator("[type=file]").set_input_files(file)
    expect(check.locator("form")).to_contain_text(MARKUP)
    expect(check.locator(".picture tr")).to_have_count(5)
    assert not check.locator("img, script").count()


@pytest.mark.parametrize("name", ["practise", "check"])
def test_a_phone_needs_no_sideways_scrolling_and_no_small_targets(visit, name):
    page = visit(f"#{name}")
    expect(page.locator(f"#{name}-screen .primary").first).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    width = page.evaluate("document.documentElement.scrollWidth")
    targets = page.locator(":is(a, button, select, .chip, input:not([type])):visible")
    heights = targets.evaluate_all("all => all.map(x => x.getBoundingClientRect().height)")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert width == 360
    assert min(heights) >= 44


def test_a_long_job_is_cancelled_and_the_site_goes_on_offline(check, visit):
    page = check.page
    page.evaluate("navigator.serviceWorker.ready")
    check.locator("#ask").select_option("partition")
    expect(check.locator("[name=temperature]")).to_be_visible()
    page.context.route("**/sympy.pack", lambda route: None)  # A formula in T now takes for ever.
    check.locator("[name=temperature]").fill("T")
    page.get_by_role("button", name="Cancel").click()
    expect(check).to_contain_text("cancelled")
    expect(check.locator("[name=temperature]")).to_have_value("T")

    visit("#practise").evaluate("localStorage.clear()")
    page.context.route("**/*", lambda route: route.abort())
    try:
        page.reload()
        fields = page.locator("#practise-screen form").first
        expect(fields).to_be_visible()
        fill(fields, "0.6", "0.1", "-0.2")  # Python is still starting.
        expect(fields.locator(".verdict")).to_contain_text("Right")
    finally:
        page.context.unroute_all(behavior="ignoreErrors")
