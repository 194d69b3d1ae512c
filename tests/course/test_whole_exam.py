"""A file of several problems, from reading it to the papers of its variants."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
from pypdf import PdfReader

import hopmap
from hopmap.course.problems import example_path, loads, problem_text

TEMPLATES = Path(__file__).parents[1] / "data" / "templates"
NET = 'network = { units = "binary", weights = { w12 = -0.5, w13 = 0.4, w23 = 0.6 } }\n'
STABLE = 'question = [{ ask = "stable_states" }]\n'
PROBLEM = f"[[problem]]\n{NET}{STABLE}"
ESSAY = '[[problem]]\nquestion = [{ ask = "essay", text = "Why?", answer = "Because." }]\n'


def written(text, name="exam.toml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exam")
    hopmap.exam(example_path("whole-exam"), 3, 1).save(folder)
    return folder


def test_questions_are_lettered_and_a_problem_may_come_from_its_own_file(run):
    written(f'{NET}question = [{{ ask = "weights" }}, {{ ask = "weights", id = "x" }}]', "own.toml")
    exam = hopmap.load(written(f'{PROBLEM}[[problem]]\nid = "B"\nfile = "own.toml"\n{ESSAY}'))
    assert [question.id for question in exam.questions] == ["1a", "Ba", "Bx", "3a"]
    assert exam["B"].network == hopmap.load("own.toml").network
    assert exam.inputs == (Path("exam.toml"), Path("own.toml"))
    assert loads(problem_text(exam)).questions == exam.questions


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (NET + PROBLEM, "each network begins with [problem.network]"),
        (f'{PROBLEM}{PROBLEM}id = "1"', "problem 1: two problems have this id"),
        (f"[[problem]]\n{STABLE}", "problem 1: it needs one [problem.network]"),
        (PROBLEM + PROBLEM.replace("_states", "_stats"), "problem 2: question 2a: unknown ask"),
        ('[[problem]]\nfile = "exam.toml"', "it has several problems"),
        ('[[problem]]\nfile = "lost.toml"', "problem 1: lost.toml"),
        (f'{PROBLEM}file = "own.toml"', "both a file and a network"),
        (ESSAY.replace('text = "Why?", ', ""), "an essay needs its question"),
        (ESSAY.replace(" }", ', figure = "map" }'), "no network to draw"),
        (PROBLEM.replace('states" }', 'states", figure = "mapp" }'), "Did you mean 'map'?"),
        (PROBLEM.replace('states" }', 'states", blank = true }'), "blank needs a figure"),
        (ESSAY.replace(" }", ", lines = 5000 }"), "at most 200 lines"),
        ("problem = []", "there are no problems"),
    ],
)
def test_a_bad_file_says_where_and_what_to_do(run, text, words):
    result = run("check", written(text))
    assert result.exit_code == 2 and words in result.stderr


def test_check_gives_an_essay_no_verdict(run):
    result = run("check whole-exam --format json")
    verdicts = {record["id"]: record["verdict"] for record in json.loads(result.stdout)}
    assert (result.exit_code, verdicts["1b"], verdicts["4a"]) == (0, "correct", None)
    assert [each.id for each in hopmap.check(hopmap.example("whole-exam"))] == list(verdicts)


@pytest.mark.parametrize("command", ["analyze {}", "ask {} stable_states", "draw {} -o a.dot"])
def test_a_command_for_one_network_asks_which(run, command):
    assert "Choose one: whole-exam:1, whole-exam:2" in run(command.format("whole-exam")).stderr
    assert run(command.format("whole-exam:1")).exit_code == 0


def test_python_asks_which_problem_too():
    exam = hopmap.example("whole-exam")
    for job in (hopmap.stable_states, hopmap.analyze, hopmap.draw):
        with pytest.raises(hopmap.InputError, match=r'exam\["1"\]'):
            job(exam)
    assert hopmap.stable_states(exam["1"]) == ["100", "111"]


def test_the_paper_takes_two_pages_and_keeps_the_model_answer_back(folder):
    first, second = pages(folder / "sheet-02.pdf")
    assert re.search(r"Variant 02 Name .*Date.*75 minutes.*Maximum 12 10 10 8 40", first)
    assert "Problem 4. Simulated annealing" in second and "local minimum" not in second
    assert "local minimum" in pages(folder / "solutions-02.pdf")[-1]


def test_every_variant_of_all_pdf_begins_on_a_new_leaf(folder, run):
    assert pages(folder / "all.pdf") == [
        x for k in "123" for x in pages(folder / f"sheet-0{k}.pdf")
    ]
    hopmap.exam(written(PROBLEM), 2, 1).save("short")
    one, back, two, _ = pages("short/all.pdf")
    assert "Variant 01" in one and not back and "Variant 02" in two


def test_the_key_has_each_variants_answers_in_the_papers_columns(run):
    exam = hopmap.exam(example_path("whole-exam"), 3, 1)
    exam.save("e", "md")
    key = Path("e/key.md").read_text(encoding="utf-8").replace("$", "").replace(" ", "")
    assert "|Variant|000|001|010|011|100|101|110|111|" in re.sub(r"\\\w+|[{}]", "", key)
    for name, variant in exam.variants.items():
        assert f"|**{name}**|{'|'.join(variant.questions[0].answer.values())}|" in key
    assert "1/3" in key and "0.333" not in key
    bare = re.sub(r"\\\w+|[{}]", "", key)
    for name, variant in exam.variants.items():
        assert f"|**{name}**|{variant.questions[2].arguments['state']}|T=0|" in bare
    assert "earnstheshareofitsentries" in key
    assert "earns the share" not in Path("e/solutions-01.md").read_text(encoding="utf-8")


def test_the_key_says_whose_clamp_it_shows_and_has_a_column_for_each_states_moves(run):
    questions = 'question = [{ ask = "stable_states", clamp = "1**" }, { ask = "arrows" }]'
    hopmap.exam(written(NET + questions), 6, 1).save("e", "md")
    key = Path("e/key.md").read_text(encoding="utf-8")
    assert re.search(r"In variant 01: Find all stable states\. For this question only", key)
    assert key.count("For this question only") == 1 and "rightarrow" not in key
    assert "A field in bold can change its unit." in Path("e/solutions-01.md").read_text("utf-8")
    assert "bold" not in run("ask exam.toml stable_states --explain").stdout


def test_eight_states_fit_on_a_line_as_tuples_too(run):
    questions = 'question = [{ ask = "energies" }, { ask = "stable_states" }]'
    sheet = hopmap.sheet(written(f'notation = {{ states = "tuple" }}\n{NET}{questions}'))
    assert [len(item.boxes) for item in sheet.questions] == [1, 1]
    hopmap.exam("exam.toml", 2, 1).save("e", "md")
    key = re.sub(r"\\\w+|[{}$ ]", "", Path("e/key.md").read_text(encoding="utf-8"))
    assert "|Variant|000|001|010|011|100|101|110|111|" in key


def test_a_blank_map_gives_the_energies_away_and_a_blank_cube_does_not(run):
    for view, count in (("map", 1), ("cube", 0)):
        arrows = f'{{ ask = "arrows", figure = "{view}", blank = true }}'
        name = written(f'{NET}question = [{{ ask = "energies" }}, {arrows}]')
        assert len(hopmap.sheet(name).notices) == count


def test_the_lines_of_a_long_essay_run_on_to_the_next_pages(run):
    hopmap.sheet(written(ESSAY.replace(" }", ", lines = 70 }"))).save("a.pdf")
    assert len(pages("a.pdf")) == 3


def test_a_variant_file_gives_its_paper_again(folder):
    again = hopmap.sheet(folder / "variant-03.toml")
    assert again.render("pdf") == (folder / "sheet-03.pdf").read_bytes()
    assert hopmap.check(folder / "variant-03.toml")


def test_a_problem_that_runs_out_is_dealt_again_and_the_report_says_so(run):
    few = '[[problem]]\nnetwork = { units = "bipolar", patterns = ["-+"] }\n' + STABLE
    exam = hopmap.exam(written(PROBLEM + few + ESSAY), 7, 1)
    papers = list(exam.variants.values())
    assert len({paper["1"].network for paper in papers}) == 7
    assert all(a["2"].variant != b["2"].variant for a, b in pairwise(papers))
    assert re.search(r"Problem 2 has only \d equally", repr(exam))
    assert "Problem 3 is the same for everyone" in repr(exam)


def test_a_state_in_an_essay_or_in_the_problems_text_follows_the_variant(run):
    questions = '{ ask = "essay", text = "Why {state 011}?" }, { ask = "energy", state = "011" }'
    text = f'[[problem]]\n{NET}text = "See {{state 011}}."\nquestion = [{questions}]'
    for paper in hopmap.exam(written(text), 8, 1).variants.values():
        essay, energy = paper.questions
        state = energy.arguments["state"]
        assert (paper["1"].text, essay.text) == (f"See {state}.", f"Why {state}?")


@pytest.mark.parametrize("format", ["pdf", "tex", "md", "html"])
def test_a_blank_figure_is_filled_in_only_in_the_solutions(run, format):
    name = written(PROBLEM.replace('states" }', 'states", figure = "map", blank = true }'))
    sheet, solutions = hopmap.sheet(name), hopmap.sheet(name, solutions=True)
    problem = hopmap.load(name)["1"]
    for paper, blank in ((sheet, True), (solutions, False)):
        (figure,) = paper.questions[0].figures
        assert figure.render() == hopmap.draw(problem, "map", blank=blank, footer=False).render()
    assert len(sheet.render(format)) > len(hopmap.sheet(written(PROBLEM)).render(format)) + 1000


@pytest.mark.parametrize("suffix", ["md", "html", "tex"])
def test_a_template_of_the_first_release_prints_every_problem(suffix):
    sheet = hopmap.sheet(hopmap.example("whole-exam"))
    text = sheet.render(suffix, TEMPLATES / f"sheet.{suffix}").decode()
    assert re.search(r"(?s)0\.7.*Question 1c.*stored pairs.*Question 4a", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_paper_compiles_in_latex_within_its_margins(run):
    hopmap.sheet(hopmap.example("whole-exam")).save("a.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    log = subprocess.run(command, capture_output=True, check=False)
    assert log.returncode == 0 and b"Overfull" not in log.stdout


def test_no_page_begins_with_an_answer_that_has_lost_its_working(run):
    """Notes of growing length move the page breaks through every part of a solution."""
    asked = (f'{{ ask = "weights", note = "{"word " * (k % 11) * 9}" }}' for k in range(40))
    sheet = hopmap.sheet(written(f"{NET}question = [{', '.join(asked)}]"), solutions=True)
    (section,) = sheet.sections
    items = [replace(item, marks_answer=False) for item in section.questions]
    replace(sheet, sections=[replace(section, questions=items)]).save("a.pdf")
    found = pages("a.pdf")
    assert len(found) > 3 and not any(page.startswith("Answer") for page in found)


def test_the_key_leaves_out_the_spare_rows_of_a_run(run):
    network = 'network = { kind = "maxnet", epsilon = 0.2, inputs = [0.4, 0.9, 0.6] }'
    exam = hopmap.exam(written(f'{network}\nquestion = [{{ ask = "iterations" }}]'), 2, 1)
    exam.save("e", "md")
    rows = [x for x in Path("e/key.md").read_text(encoding="utf-8").split("\n") if x[:1] == "|"]
    assert len(rows) == 2 + sum(len(x.questions[0].answer) for x in exam.variants.values())


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_chart_in_a_question_compiles_in_latex(run):
    name = written(PROBLEM.replace('states" }', 'states", figure = "landscape" }'))
    hopmap.sheet(name).save("a.tex")
    assert "global minimum" in Path("a.tex").read_text(encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "a.tex"]
    log = subprocess.run(command, capture_output=True, check=False)
    assert log.returncode == 0 and b"Overfull" not in log.stdout


def test_the_lecturer_hears_of_a_figure_that_shows_an_answer(run):
    def notices(keys):
        name = written(PROBLEM.replace('states" }', f'states", {keys} }}'))
        return [x for x in hopmap.sheet(name).notices if "may show the answer" in x]

    assert len(notices('figure = "map"')) == 1
    assert not notices('figure = "map", blank = true') + notices('figure = "network"')


def test_the_key_keeps_each_variants_matrix_and_run_whole(run):
    network = 'network = { units = "bipolar", patterns = "++-+- +-++-", update = "sequential" }'
    asked = '{ ask = "weights" }, { ask = "trajectory", state = "-+-++" }'
    stored = '{ ask = "stable", state = "++-+-" }'
    text = f'notation = {{ states = "tuple" }}\n{network}\nquestion = [{asked}, {stored}]'
    exam = hopmap.exam(written(text), 4, 1)
    exam.save("e", "tex")
    key = Path("e/key.tex").read_text(encoding="utf-8")
    assert key.count(r"\begin{array}{rrrrr}") == 4 and key.count("Variant &") == 1
    assert "In every variant: yes" in key
    (boxes, *_) = hopmap.sheet("exam.toml").questions[1].boxes
    assert min(boxes.widths[1:]) >= 40  # Room to write (1, -1, -1, 1, -1) by hand.


def test_a_network_of_several_pages_begins_on_the_first(run):
    hopmap.sheet(hopmap.example("queens-6")).save("queens.pdf")
    assert "36 units" in pages("queens.pdf")[0]


def test_solutions_at_a_temperature_draw_four_units_as_a_cube(run):
    network = 'network = { units = "binary", weights = { w12 = 1, w23 = -1, w34 = 2 } }'
    question = 'question = [{ ask = "transition", state = "0110", temperature = 1 }]'
    sheet = hopmap.sheet(written(f"{network}\n{question}"), solutions=True)
    cube = hopmap.draw(hopmap.load("exam.toml"), "cube", temperature=1, footer=False)
    assert [x.render() for x in sheet.sections[0].figures] == [cube.render()]
