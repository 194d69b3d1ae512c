"""The web page, used in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import hopmap
from tests.figures.legibility import NAMES, random_network

THREE = hopmap.example("three-units-three-temperatures")
SEEDED = "let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"
PLACES = """[...document.querySelectorAll('#map .node[id^=s]')]
    .map(node => node.getBoundingClientRect()).map(box => [box.x, box.y])"""


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the page's tests need a browser, and there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True).new_page()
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

    def open_page(source, **options):
        hopmap.draw(source, "page", **options).save(path)
        tab.goto(path.as_uri())
        return tab

    path, events = tmp_path / "page.html", ("pageerror", "console", "request")
    for event in events:
        tab.on(event, note)
    yield open_page
    for event in events:
        tab.remove_listener(event, note)
    assert not trouble


def column(page, name):
    return page.locator(f"td.{name}").all_inner_texts()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
    return page.inner_text("#state")


def test_clicks_set_the_state_and_the_numbers_follow(opened):
    page = opened(THREE, temperature=[0, 0.25], state="001")
    page.get_by_label("s₂ is on").click()
    assert (page.inner_text("#state"), page.inner_text("#energy")) == ("011", "E = 0")
    assert column(page, "field") == ["0", "0.7", "−0.2"]
    assert column(page, "next") == ["", "", "1/3", "2/3", "", "", "", ""]
    page.get_by_label("update s₃").click()
    assert page.inner_text("#last") == "Updated s₃: 011 → 010."
    assert page.locator("#map .taken").count() == 1

    page.click("#s011")
    page.get_by_label("temperature").fill("1")
    assert page.inner_text("#temperature") == "T = 0.25"
    assert column(page, "firing") == ["0.50", "0.94", "0.31"]
    assert column(page, "next") == ["", "0.02", "0.23", "0.58", "", "", "", "0.17"]
    law = hopmap.stationary(THREE, temperature=0.25)
    assert column(page, "long") == [f"{chance:.2f}" for chance in law.values()]
    assert "↺ 0.58" in page.text_content("#map")
    assert "exp(−hᵢ/T)" in page.inner_text("#notes")


def test_the_keyboard_does_everything(opened):
    page = opened(THREE, temperature=[0, 1], state="000", update="sequential")
    assert press(page, "3") == "001"
    assert press(page, "s") == "101"
    assert page.inner_text("#turn") == "The next step updates s₂."
    assert press(page, "s s") == "111"
    press(page, "ArrowRight ArrowRight")
    assert page.inner_text("#temperature") == "T = 1"
    # Past the slider, three buttons and the value of unit 1 comes its update.
    assert press(page, "ArrowLeft 1 2 Tab Tab Tab Tab Tab Tab Enter") == "101"
    assert press(page, "1 3 r") == "000"
    page.wait_for_function("() => state === 0b100")
    press(page, "r")
    assert page.inner_text("#run") == "Run"


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
@pytest.mark.parametrize("firing", ["glauber", "metropolis"])
def test_a_long_run_visits_the_states_as_the_library_says(opened, update, firing):
    keys = {"update": update, "firing": firing}
    page = opened(THREE, temperature=[0.25, 1], **keys)
    visits = page.evaluate("for (let i = 0; i < 60000; i++) step(); visits")
    law = hopmap.stationary(THREE, temperature=0.25, **keys)
    shares = [count / sum(visits) for count in visits]
    assert shares == pytest.approx([float(law[f"{code:03b}"]) for code in range(8)], abs=0.02)


def test_a_bam_updates_its_layers_in_turn(opened):
    page = opened(hopmap.BAM(units="bipolar", pairs=[["+-+", "++"]]), state="+++--")
    assert [press(page, "s"), press(page, "s")] == ["●●●●●", "●○●●●"]


def test_text_stays_text(opened):
    title = '</script><img src="x"> $title <!--'
    page = opened(THREE, temperature=[0, 1], title=title, caption="<b>&amp;", names=NAMES[:3])
    assert (page.title(), page.inner_text("h1")) == (title, title)
    assert page.inner_text("#caption") == "<b>&amp;"
    assert page.locator("#units th").all_inner_texts() == NAMES[:3]
    assert not page.locator("img").count()


@pytest.mark.parametrize(("size", "update"), [(3, "random"), (4, "synchronous"), (5, "sequential")])
def test_a_projector_shows_all_and_no_state_moves(opened, size, update):
    page = opened(random_network(size, 0, update=update), temperature=[0, 1], title="A title")
    for width, height in ((1024, 768), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        press(page, "ArrowLeft")
        cold = page.evaluate(PLACES)
        press(page, "ArrowRight m")
        assert len(cold) == 2**size
        assert page.evaluate(PLACES) == cold
        whole = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        assert page.evaluate(whole) == [width, height]


def test_the_command_writes_the_same_page_each_time(run, tmp_path):
    for name in ("a", "b"):
        assert run(f"draw three-units-three-temperatures -T 0 -T 1 -o {name}.html").exit_code == 0
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    assert "The web page: the limit is 5 units" in run("draw letters-tlx -o c.html").stderr
