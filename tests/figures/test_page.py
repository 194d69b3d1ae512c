"""The web page, used in a real browser."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

import hopmap
from tests.figures.legibility import NAMES, random_network

THREE = hopmap.example("three-units-three-temperatures")
SEEDED = "let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"
BOXES = """nodes => nodes.map(node => node.getBoundingClientRect())
    .map(box => [box.left, box.top, box.right, box.bottom])"""
PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the page's tests need a browser, and there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True, has_touch=True).new_page()
        page.add_init_script(SEEDED)
        yield page
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Open the page of a network. It must raise no error and fetch nothing."""
    trouble = []

    def note(event):
        if getattr(event, "url", "") != path.as_uri():
            trouble.append(event)

    def open_page(source, screen=PROJECTOR, **options):
        hopmap.draw(source, "page", **options).save(path)
        tab.set_viewport_size(screen)
        tab.goto(path.as_uri())
        tab.wait_for_selector(".node")
        return tab

    path, events = tmp_path / "page.html", ("pageerror", "console", "request")
    for event in events:
        tab.on(event, note)
    yield open_page
    for event in events:
        tab.remove_listener(event, note)
    assert not trouble


def texts(page, selector):
    return [text.replace("\xa0", " ") for text in page.locator(selector).all_text_contents()]


def state(page):
    return texts(page, ".current text")[0]


def visits(page):
    return [int(text.replace(",", "")) for text in texts(page, "li .visits")]


def boxes(page, selector):
    return page.eval_on_selector_all(selector, BOXES)


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
    return state(page)


def test_clicks_set_the_state_and_the_numbers_follow(opened):
    page = opened(THREE, temperature=[0, 0.25], state="001")
    page.get_by_label("s₂ is on").click()
    assert texts(page, ".units summary *") == ["From 011", "E = 0"]
    assert texts(page, "td.field") == ["0", "0.7", "−0.2"]
    assert texts(page, "td.chance, td.stay") == ["0", "0", "1/3", "2/3"]
    page.get_by_label("temperature").fill("1")
    assert texts(page, "td.firing") == ["0.50", "0.94", "0.31"]
    assert texts(page, "td.target") == ["111", "001", "010"]
    assert texts(page, "td.chance, td.stay") == ["0.17", "0.02", "0.23", "0.58"]
    assert sorted(texts(page, ".numbers text")) == ["0.02", "0.17", "0.23"]
    assert texts(page, ".current text") == ["011", "↺ 0.58"]
    law = hopmap.stationary(THREE, temperature=0.25)
    assert texts(page, "li .probability") == [f"{chance:.2f}" for chance in law.values()]
    page.locator(".node", has_text="110").click()
    assert state(page) == "110"


def test_a_unit_shows_its_weights_and_works_out_its_chance(opened):
    page = opened(THREE, temperature=0.25, state="011")
    page.get_by_role("button", name="s₃", exact=True).click()
    assert texts(page, ".matrix .selected") == ["0.4", "0.5", "0", "0.7"]
    field, firing, move = texts(page, ".working > div")
    assert field == "h3=0.4⋅0+0.5⋅1−0.7=−0.2"
    assert firing.endswith("≈0.3100")
    assert move.endswith("(1−0.3100)≈0.2300")


def test_an_update_by_hand_is_a_step_and_a_run_says_where_it_ends(opened):
    page = opened(THREE, state="011")
    page.get_by_role("button", name="s₃", exact=True).click()
    page.get_by_role("button", name="Update s₃").click()
    ending = "Step 1. Updated s₃: 011 → 010. The state is stable: the run has ended."
    assert texts(page, ".status") == [ending]
    assert texts(page, ".current text") == ["010", "stable"]
    assert visits(page) == [0, 0, 1, 0, 0, 0, 0, 0]


def test_the_keyboard_does_everything(opened):
    page = opened(THREE, temperature=[0, 1], state="000", update="sequential")
    assert press(page, "3") == "001"
    assert press(page, "s") == "101"
    assert texts(page, ".turn") == ["The next step updates s₂."]
    assert not page.get_by_role("button", name="Update").count()
    assert press(page, "s s") == "111"
    # Past two sliders and the button Run comes Step.
    assert press(page, "1 2 Tab Tab Tab Tab Enter") == "101"
    page.get_by_label("speed").fill("5")
    assert press(page, "1 3") == "000"
    press(page, "r")
    expect(page.locator(".status")).to_contain_text("stable")
    assert state(page) == "100"
    expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()


def test_keys_work_on_czech_and_ukrainian_keyboards(opened):
    page = opened(THREE, temperature=[0, 1], state="000", update="sequential")
    presses = {"+": "Digit1", "ě": "Digit2", "3": "Numpad3", "š": "Digit3", "і": "KeyS"}
    states = []
    for key, code in presses.items():
        page.dispatch_event("body", "keydown", {"key": key, "code": code})
        states.append(state(page))
    assert states == ["100", "110", "111", "110", "010"]


def test_the_slider_stands_still_and_its_ends_keep_the_visits(opened):
    page = opened(THREE, temperature=[0, 0.03125, 1])
    places = []
    for _ in range(3):
        places.append(boxes(page, ".controls input, .controls button, .window"))
        press(page, "ArrowRight m")
    assert places[0] == places[1] == places[2]
    assert sum(visits(page)) == 2000
    page.get_by_label("temperature").press("ArrowRight")
    assert sum(visits(page)) == 2000
    assert texts(page, ".status b") == ["Step 2,000."]
    press(page, "ArrowLeft")
    assert sum(visits(page)) == 0


def test_the_speed_sets_the_pace_of_a_run(opened):
    page = opened(THREE, temperature=[1, 2])
    page.evaluate(
        "window.pauses = []; window.setTimeout = (f, ms) => (tick = f, pauses.push(ms)); 0"
    )
    press(page, "r")
    for speed in ("0", "5"):
        page.get_by_label("speed").fill(speed)
        page.evaluate("() => tick()")
    assert page.evaluate("pauses") == [0, 2000, 50]
    assert texts(page, ".status b") == ["Step 2."]


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
@pytest.mark.parametrize("firing", ["glauber", "metropolis"])
def test_a_long_run_visits_the_states_as_the_library_says(opened, update, firing):
    keys = {"update": update, "firing": firing}
    page = opened(THREE, temperature=[0.25, 1], **keys)
    page.get_by_text("1,000 steps").evaluate("x => { for (let i = 0; i < 60; i++) x.click(); }")
    law, counts = hopmap.stationary(THREE, temperature=0.25, **keys), visits(page)
    assert sum(counts) == (20_000 if update == "sequential" else 60_000)
    shares = [count / sum(counts) for count in counts]
    assert shares == pytest.approx([float(law[f"{code:03b}"]) for code in range(8)], abs=0.02)


def test_a_bam_starts_from_either_layer(opened):
    page = opened(hopmap.BAM(units="bipolar", pairs=[["+-+", "++"]]), state="+++--")
    assert texts(page, ".matrix .selected") == ["1", "−1", "1"]
    assert [press(page, "s"), press(page, "s")] == ["●●● ●●", "●○● ●●"]
    assert press(page, "2 4 5") == "●●● ○○"
    page.get_by_label("Start from y").check()
    assert texts(page, ".turn") == ["The next step updates layer x."]
    assert press(page, "s") == "○●○ ○○"


def test_a_bams_long_run_follows_the_layer_that_it_starts_from(opened):
    page = opened(hopmap.BAM(units="binary", weights=[[1], [-1]]))
    from_x = texts(page, "li .probability")
    page.get_by_label("Start from y").check()
    # From y = 1, x becomes 10 at once. From y = 0 it stays, and only x = 10 turns y on.
    assert texts(page, "li .probability")[0b101] == "5/8" != from_x[0b101]


def test_text_stays_text(opened):
    title = '</script></title><img src="x"> $title <!--'
    page = opened(THREE, temperature=[0, 1], title=title, caption="<b>&amp;", names=NAMES[:3])
    assert (page.title(), page.inner_text("h1")) == (title, title)
    assert page.inner_text(".caption") == "<b>&amp;"
    assert texts(page, ".name") == NAMES[:3]
    page = opened(THREE, temperature=[0, 1], names=["<img>", "{0}", "$&"])
    page.get_by_role("button", name="Update <img>").click()
    assert "Updated <img>" in page.inner_text(".status")
    assert not page.locator("img").count()


def test_numbers_follow_the_language(opened):
    page = opened(THREE, temperature=[0.25, 1], state="011", language="cs")
    assert page.get_attribute("html", "lang") == "cs"
    assert texts(page, "td.firing") == ["0,50", "0,94", "0,31"]
    press(page, "m")
    assert "1 000" in texts(page, ".status b")[0]


@pytest.mark.parametrize(
    "network",
    [
        random_network(4, 0, update="synchronous"),
        random_network(5, 0, update="sequential"),
        hopmap.Hopfield(units="bipolar", patterns=["++-+-"]),
    ],
)
def test_a_projector_shows_the_whole_map_in_large_text_and_no_state_moves(opened, network):
    page = opened(network, temperature=[0, 1], title="A title")
    cold = boxes(page, ".node")
    assert len(cold) == 2**network.size
    assert not any(overlap(a, b) for a, b in combinations(cold, 2))
    assert page.eval_on_selector(".node", "x => parseFloat(getComputedStyle(x).fontSize)") >= 15
    places = "nodes => nodes.map(node => node.getAttribute('transform'))"
    before = page.eval_on_selector_all(".node", places)
    press(page, "ArrowRight m")
    assert page.eval_on_selector_all(".node", places) == before
    labels = boxes(page, ".numbers text")
    assert not any(overlap(a, b) for a in labels for b in boxes(page, ".node text:first-of-type"))
    whole = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert page.evaluate(whole) == list(PROJECTOR.values())


def test_a_phone_zooms_the_map_and_taps_a_state(opened):
    page = opened(hopmap.Hopfield(units="bipolar", patterns=["++-+-"]), PHONE, temperature=[0, 1])
    node = page.locator(".node", has_text="●○●○●")
    small = node.bounding_box()["width"]
    page.get_by_label("Zoom in").tap()
    assert node.bounding_box()["width"] > 1.3 * small
    node.tap()
    assert state(page) == "●○●○●"
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_true_scale_spaces_the_levels_by_their_energies(opened):
    page = opened(THREE, temperature=[0, 1], true_scale=True)
    middles = [(top + bottom) / 2 for _, top, _, bottom in boxes(page, ".node")]
    energies = [float(hopmap.energy(THREE, f"{code:03b}")) for code in range(8)]
    scale = (middles[1] - middles[0]) / (energies[1] - energies[0])
    assert scale < 0
    assert middles == pytest.approx([middles[0] + scale * e for e in energies], abs=1)


def test_the_command_writes_the_same_page_each_time(run, tmp_path):
    for name in ("a", "b"):
        assert run(f"draw three-units-three-temperatures -T 0 -T 1 -o {name}.html").exit_code == 0
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert "The web page: the limit is 5 units" in run("draw letters-tlx -o c.html").stderr


def test_a_clamp_is_refused():
    with pytest.raises(hopmap.InputError, match="cannot hold units"):
        hopmap.draw(THREE, "page", clamp="1**")
