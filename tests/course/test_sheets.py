import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import cache
from html import unescape
from pathlib import Path

import pytest

import hopmap
from hopmap.asks.catalogue import every_ask
from hopmap.course.papers.typesetting import MARKUPS, TEMPLATE_WORDS, built_in_template
from hopmap.text.formats import render
from hopmap.text.message import together
from hopmap.text.values import as_text
from tests.asks.samples import evaluations

EVERY_ASK = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
AWKWARD = (
    "Příliš žluťoučký kůň. Вычислите поле. "
    '#panic("x") $y$ \\input{z} // *b* _i_ @r <script> {{7*7}} ]] & 100% ~'
)
NET = '[network]\nunits = "binary"\nweights = { w12 = -0.5, w13 = 0.4, w23 = 0.5 }\n'
ENERGY = '[[question]]\nask = "energy"\nstate = "011"\n'


@pytest.fixture
def markdown(run):
    def made(text, *options):
        Path("net.toml").write_text(text, encoding="utf-8")
        result = run("sheet", "net.toml", "-o", "out.md", *options)
        assert result.exit_code == 0, result.stderr
        return Path("out.md").read_text(encoding="utf-8").replace("\\", "")

    return made


@cache
def students_sheet(path):
    return hopmap.sheet(path)


def test_the_samples_hold_every_ask():
    used = {id(truth.ask) for path in EVERY_ASK for truth in students_sheet(path).truths}
    assert [(a.name, a.networks) for a in every_ask() if id(a) not in used] == []


@pytest.mark.parametrize("ask", every_ask(), ids=lambda ask: f"{ask.name}-{ask.networks[0]}")
def test_a_wording_names_every_argument(ask):
    samples = [x for path in EVERY_ASK for x in students_sheet(path).truths] + evaluations()
    for truth in (sample for sample in samples if sample.ask is ask):
        text = as_text(together(truth.wording, truth.terms))
        # Any valid design is right, and so is any estimate within the tolerance.
        idle = {"margin", *(("runs", "seed") if "runs" in truth.arguments else ())}
        for name in truth.arguments.keys() - idle:
            others = {key: x for key, x in truth.arguments.items() if key != name}
            assert _worded(replace(truth, arguments=others)) != text or _is_default(truth, name), (
                name
            )


def _worded(truth):
    with suppress(TypeError, hopmap.HopmapError):  # The wording cannot do without the argument.
        return as_text(together(truth.wording, truth.terms))


def _is_default(truth, name):
    return truth.arguments[name] in (truth.ask.parameters[name].default, [], 1)


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_every_question_is_worded_and_shows_no_answer(path):
    for item in students_sheet(path).questions:
        assert not re.search(r"\{\w|  | [.,?]$|^$.", render(item.text)), item.text
        assert not item.working and not item.answer and not item.note
    assert not any(section.figures for section in students_sheet(path).sections)


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_solutions_have_working_and_an_answer_with_decimal_commas(path):
    sheet = hopmap.sheet(path, solutions=True, decimal_comma=True)
    for item, truth in zip(sheet.questions, sheet.truths, strict=True):
        assert truth.working and item.answer, item.id
        text = render([*item.text, *item.working, *item.answer]) + item.conventions + item.form
        text += item.note
        assert not re.search(r"\d\.\d", text.replace("0.15", "")), text
    assert sheet.render("pdf").startswith(b"%PDF")


def test_learned_weights_are_shown_unless_they_are_asked(markdown):
    net = '[network]\nunits = "bipolar"\npatterns = ["-++"]\nscale = 7\n' + ENERGY
    assert "0 & -7 & -7" in markdown(net)
    asked = markdown(net + '[[question]]\nask = "weights"\n')
    assert "-7" not in asked and "image/svg" not in asked
    assert "multiplied by 7" in asked and "Hebb's rule" in asked


def test_the_constant_of_an_objective_is_not_given_away(markdown):
    net = '[network]\nunits = "binary"\nobjective = "(x1 + x2 - 7)^2"\n'
    assert "49" not in markdown(
        net + '[[question]]\nask = "objective"\n[[question]]\nask = "ground_states"\n'
    )


def test_notes_and_printed_answers_stay_off_the_students_sheet(markdown, run):
    text = NET + ENERGY + 'note = "beware"\nanswer = 123\n'
    assert not re.search("beware|123", markdown(text))
    solutions = markdown(text, "--solutions")
    assert "beware" in solutions and "boxed{-0.5}" in solutions
    assert "not the true value" in run("sheet net.toml -o out.md").stderr


def test_conventions_are_stated_for_the_sheet_and_for_one_question(markdown):
    step = '[[question]]\nask = "step"\nstate = "011"\n'
    head, first, second = markdown(
        NET + 'update = "synchronous"\n' + step + step + 'tie = "on"\norder = [3, 1, 2]\n'
    ).split("## Question")
    assert "leaves the unit as it is" in head and "all units at once" in head
    assert "turns the unit on" not in head and "only" not in first
    assert "turns the unit on" in second and "order 3, 1, 2" in second


def test_the_form_of_an_answer_does_not_tell_whether_chance_decides(run):
    Path("net.toml").write_text(
        NET + "".join(f'[[question]]\nask = "recall"\nstate = "{s}"\n' for s in ("011", "110"))
    )
    sheet = hopmap.sheet("net.toml")
    assert type(sheet.truths[0].value) is not type(sheet.truths[1].value)
    assert sheet.questions[0].form == sheet.questions[1].form


def test_own_text_has_placeholders_and_never_hides_an_argument(markdown, run):
    assert "Stav 011, {a}." in markdown(NET + ENERGY + 'text = "Stav {state}, {a}."')
    assert "The state is 011." in markdown(NET + ENERGY + 'text = "Spočítejte energii."')
    Path("net.toml").write_text(NET + ENERGY + 'text = "At {temperature}."')
    assert (
        "question 1: text: the question has no 'temperature'"
        in run("sheet net.toml -o a.md").stderr
    )


def test_another_number_in_the_text_does_not_pass_for_an_argument(markdown):
    firing = NET + '[[question]]\nask = "firing"\nstate = "011"\nunit = 2\ntemperature = 2\n'
    assert "The unit is 2." in markdown(firing + 'text = "Stav (0, 1, 1), T = 2."')
    assert "The temperature is 2." in markdown(firing + 'text = "Stav 011, 2. neuron."')
    assert " is 2." not in markdown(firing + 'text = "Stav 011, neuron č. 2, teplota 2."')


def test_a_state_that_the_text_leaves_out_does_not_give_an_earlier_answer_away(markdown):
    run = '[[question]]\nask = "trajectory"\nstate = "010"\norder = [3, 1, 2]\n'
    sheet = markdown(NET + run + ENERGY + 'text = "What is the energy there?"')
    assert "The state is the one in which question 1 ends." in sheet and "011" not in sheet
    assert "The state is 011." in markdown(NET + ENERGY + run + ENERGY + 'text = "And again?"')


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_a_seeded_run_can_be_worked_from_the_printed_numbers(markdown, update):
    run = f'[[question]]\nask = "sample"\nstate = "011"\ntemperature = 1\nupdate = "{update}"\n'
    sheet = markdown(NET + run + "steps = 5\nseed = 4")
    seeded = hopmap.sheet("net.toml").truths[0].value
    numbers = re.search(r"random numbers in turn: (.*?)\.\s", sheet)[1]
    assert "Python" not in sheet and numbers.startswith("0.236, 0.1032, ")
    markdown(f"{NET}{run}steps = 5\nnumbers = [{numbers}]")
    assert hopmap.sheet("net.toml").truths[0].value == seeded


def test_a_random_number_beside_a_boundary_gets_more_decimals(markdown):
    net = '[network]\nunits = "binary"\nweights = [[0]]\nthresholds = [1.17457]\n'  # P = 0.236030
    run = 'ask = "sample"\nstate = "0"\ntemperature = 1\nupdate = "sequential"\nseed = 4'
    assert ": 0.23605." in markdown(f"{net}[[question]]\n{run}")


@pytest.mark.parametrize(
    ("keys", "text", "notice"),
    [
        ('"firing"\nunit = 1\ntemperature = 2', "Bei T = 1: {state}, {unit}", "temperature = 2"),
        ('"firing"\nunit = 1\ntemperature = 0.5', "T = 0,5, ne T = 1: {state}, {unit}", ""),
        ('"transition"', "From {state} at temperature 1.", "temperature = 0"),
        ('"recall"', "Síť běží synchronně z {state}.", "update = random"),
        ('"recall"', "Run asynchronously from {state}.", ""),
        ('"recall"\nupdate = "synchronous"', "Asynchron ab {state}.", "update = synchronous"),
    ],
)
def test_a_text_that_contradicts_its_question_is_pointed_out(run, keys, text, notice):
    question = f'[[question]]\nask = {keys}\nstate = "011"\ntext = "{text}"'
    Path("net.toml").write_text(NET + question, encoding="utf-8")
    for report in (run("sheet net.toml -o a.md").stderr, repr(hopmap.exam("net.toml", 1, 1))):
        assert re.findall(r"worked out with (.*?)\. ", report) == [notice] * bool(notice)


def test_an_answer_that_another_question_prints_is_pointed_out(run):
    def notices(questions):
        Path("net.toml").write_text(NET + questions)
        return hopmap.sheet("net.toml").notices

    recall = '[[question]]\nask = "recall"\nstate = "010"\norder = [3, 1, 2]\n'
    assert notices(recall + ENERGY) == ["The whole answer to question 1 is printed in question 2."]
    assert "printed in question 2" in repr(hopmap.exam("net.toml", 1, 1))
    assert notices(recall + ENERGY + 'text = "And its energy?"') == []
    assert notices('[[question]]\nask = "stable_states"\n' + ENERGY)[0].startswith("A part")


def test_a_box_replaces_the_instructions_that_a_line_needs(markdown):
    def asked(ask):
        return markdown(f'{NET}[[question]]\n{ask}\nstate = "011"\n', "--decimal-comma")

    assert not re.search("semicolons|Give each state", asked('ask = "transition"'))
    assert "semicolons" in asked('ask = "absorption"')


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_three_solutions_take_two_pages(run):
    row = '[[question]]\nask = "transition"\nstate = "011"\ntemperature = 0.5\n'
    Path("net.toml").write_text(NET + ENERGY + '[[question]]\nask = "field"\nstate = "011"\n' + row)
    hopmap.sheet("net.toml", solutions=True).save("a.pdf")
    text = subprocess.run(["pdftotext", "a.pdf", "-"], capture_output=True, check=True).stdout
    assert text.count(b"\f") <= 2


def test_a_closed_form_is_written_with_powers_of_e(markdown):
    row = '[[question]]\nask = "transition"\nstate = "011"\ntemperature = 1\n'
    solutions = markdown(NET + row + row + 'to = "010"', "--solutions")
    assert "mathrm{e}^{" in solutions and "exp(" not in solutions


def test_an_empty_list_is_not_worded(markdown):
    question = '[[question]]\nask = "storable"\npatterns = ["011"]\nunstable = []\n'
    assert "011 strictly stable?" in markdown(NET + question)
    assert "Are there" not in markdown(NET + question + 'text = "Lze uložit 011?"')


def test_the_form_allows_a_question_mark_where_one_may_be_the_answer(markdown):
    bam = '[network]\nkind = "bam"\nunits = "bipolar"\npairs = "+- ++"\n'
    recall = '[[question]]\nask = "recall"\nx = "++"\n'
    assert "? for a unit" in markdown(bam + recall)
    assert "? for a unit" not in markdown(bam + recall + 'tie = "on"')


@pytest.fixture
def awkward(run):
    text = f"title = '{AWKWARD}'\n{NET}{ENERGY}text = '{AWKWARD}'\n"
    Path("net.toml").write_text(text, encoding="utf-8")
    return hopmap.sheet("net.toml", solutions=True)


def test_html_is_self_contained_and_text_stays_text(awkward):
    page = awkward.render("html").decode()
    assert "<script" not in page and unescape(page).count(AWKWARD) == 3
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}


def test_html_has_true_minus_signs(awkward):
    page = awkward.render("html").decode()
    assert ">−</mo><mn>0.5<" in page and ">-0.5<" not in page


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_a_pdf_prints_text_as_it_is_and_has_the_same_bytes_each_time(awkward):
    awkward.save("a.pdf")
    assert Path("a.pdf").read_bytes() == hopmap.sheet("net.toml", solutions=True).render("pdf")
    text = subprocess.run(["pdftotext", "a.pdf", "-"], capture_output=True, check=True).stdout
    assert "".join(text.decode().split()).count("".join(AWKWARD.split())) == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(awkward):
    awkward.save("a.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    log = subprocess.run(command, capture_output=True, check=False)
    if b"t2aenc.def' not found" in log.stdout:
        pytest.skip("needs LaTeX's Cyrillic fonts")
    assert log.returncode == 0 and b"Overfull" not in log.stdout


@pytest.mark.parametrize("format", ["md", "html", "tex"])
def test_hyphens_stay_hyphens(run, format):
    address = "https://example.org/a-1/2027-01-04"
    Path("net.toml").write_text(f'title = "NN-1"\n{NET}{ENERGY}text = "{address}"')
    page = hopmap.sheet("net.toml").render(format).decode()
    page = page.replace("{-}", "-").replace(r"\allowbreak{}", "")
    assert "NN-1" in page and address in page


def test_a_design_question_withholds_the_weights_or_says_that_it_cannot(markdown):
    net = '[network]\nunits = "binary"\nweights = { w12 = 0.75 }\nthresholds = [0.5, 0.5]\n'
    design = '[[question]]\nask = "design"\npatterns = ["11"]\n'
    sheet = markdown(net + design)
    assert "0.75" not in sheet and "image/svg" not in sheet and "w_{12}" in sheet
    markdown(net + design + '[[question]]\nask = "ground_states"\n')
    assert "question 1 stands on the sheet" in hopmap.sheet("net.toml").notices[0]


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_students_see_no_setting(path):
    page = students_sheet(path).render("md").decode()
    assert not re.findall(r"\b(?:tie|update|firing|scale|score|rule|clip|energy.?_form) = ", page)


def test_only_the_conventions_that_matter_are_stated_and_only_once(markdown):
    solutions = markdown(NET + ENERGY + ENERGY, "--solutions")
    assert solutions.count("E = - frac{1}{2}") == 1
    assert not re.search("update|field", " ".join(hopmap.sheet("net.toml").sections[0].rules))


@pytest.mark.parametrize("format", ["pdf", "tex", "md", "html"])
def test_the_templates_of_the_first_release_still_work(awkward, format):
    name = f"sheet.{'typ' if format == 'pdf' else format}"
    assert len(awkward.render(format, EVERY_ASK[0].parents[1] / "templates" / name)) > 2000


def test_every_word_of_the_templates_can_be_translated():
    used = {x for format in MARKUPS for x in re.findall(r'say\("(.*?)"', built_in_template(format))}
    assert used == {message.template for message in TEMPLATE_WORDS}


def test_a_template_can_be_printed_changed_and_used(markdown, run):
    own = run("sheet --print-template md").stdout.replace("Question", "Úloha")
    Path("own.md").write_text(own, encoding="utf-8")
    assert "## Úloha 1" in markdown(NET + ENERGY, "--template", "own.md")


@pytest.mark.parametrize(
    ("name", "source", "output", "message"),
    [
        ("t.md", "\n{{ titel }}", "a.md", "t.md: line 2: 'titel' is undefined"),
        ("t.md", "{% for %}", "a.md", "t.md: line 1"),
        ("t.md", "{{ title.__class__.__mro__ }}", "a.md", "unsafe"),
        ("t.md", "{% include 'net.toml' %}", "a.md", "Mend the template"),
        ("t.typ", "#nothing()", "a.pdf", "Typst says: unknown variable"),
        ("t.tex", "", "a.pdf", "ends in .typ"),
        ("t.md", "", "t.md", "this is an input"),
        ("t.md", "", "a.docx", "Use .pdf, .tex, .md, .html or .xml"),
    ],
)
def test_a_bad_template_or_output_gets_a_message(run, name, source, output, message):
    Path("net.toml").write_text(NET + ENERGY)
    Path(name).write_text(source)
    result = run("sheet", "net.toml", "-o", output, "--template", name)
    assert result.exit_code == 2 and message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["net.toml", name]


@pytest.mark.parametrize("language", ["en", "cs"])
def test_solutions_state_the_unit_rule_once(language):
    warm = '[[question]]\nask = "firing"\nstate = "011"\nunit = 1\ntemperature = 1\n'
    asks = "".join(
        f'[[question]]\nask = "{ask}"\nstate = "011"\n' for ask in ("recall", "transition")
    )
    Path("net.toml").write_text(NET + asks + warm, encoding="utf-8")
    text = hopmap.sheet("net.toml", solutions=True, language=language).render("md").decode()
    assert text.count({"en": "and off if it is below 0", "cs": "a pasivní, je-li"}[language]) == 1


@pytest.mark.parametrize(
    ("network", "question", "said"),
    [
        ('patterns = ["1001"], shape = [2, 2]', 'ask = "energy", state = "1101"', "●○"),
        ('weights = "0 1; 1 0", hidden = [2]', 'ask = "energies"', "Unit 2 is hidden."),
        ('weights = "0 1; 1 0", names = ["A", "B"]', 'ask = "energies"', "lists A and B,"),
        ('weights = "0 0; 0 0"', 'ask = "weights"', "All weights are 0."),
        ('patterns = ["10"], rule = "delta"', 'ask = "weights"', "The thresholds start at"),
        ('objective = "x1 + 2 x1 x2 + 5"', 'ask = "weights"', "x_{1} x_{2}"),
    ],
)
def test_a_sheet_states_each_sort_of_network(markdown, network, question, said):
    text = f'network = {{ units = "binary", {network} }}\nquestion = [{{ {question} }}]\n'
    assert said in markdown(text)


@pytest.mark.parametrize(("terms", "count"), [("mean", 8), ("sample", 10)])
def test_a_seeded_chain_of_contrastive_divergence_prints_its_numbers(markdown, terms, count):
    machine = '[network]\nkind = "rbm"\nunits = "binary"\nweights = "0.5; -0.3; 0.8"\n'
    step = '[[question]]\nask = "learning_step"\ndata = ["101", "011"]\nk = 1\n'
    markdown(f'{machine}hidden_terms = "{terms}"\n{step}seed = 1')
    (truth,) = hopmap.sheet("net.toml").truths
    numbers = [float(number) for number in truth.arguments["numbers"]]
    markdown(f'{machine}hidden_terms = "{terms}"\n{step}numbers = {numbers}')
    assert len(numbers) == count and hopmap.sheet("net.toml").truths[0].value == truth.value


def test_a_maxnet_is_drawn_only_with_the_units_that_its_questions_have(markdown):
    network = '[network]\nkind = "maxnet"\nepsilon = 0.2\n'
    start, question = "[0.3, 0.5, 0.7, 0.9]\n", '[[question]]\nask = "activations"\nsteps = 2\n'
    assert "![" in markdown(f"{network}inputs = {start}{question}")
    solutions = markdown(f"{network}{question}start = {start}", "--solutions")
    assert "![" not in solutions
    assert solutions.count("0.504") == 1  # The table's last row is the answer.
