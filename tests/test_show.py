"""bnprep show, in the terminal and as a page."""

import base64
import csv
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import warnings
from html import unescape
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy import stats
from support import BNPREP, SAMPLES

from bnprep.commands.sections import read_sections
from bnprep.errors import DataError
from bnprep.views import terminal
from bnprep.views.blocks import Arc, Bar, Graph, Section
from bnprep.views.glyphs import ASCII
from bnprep.views.page.document import page_text
from bnprep.views.page.layout import lay_out
from bnprep.views.page.neighbourhood import lay_out_around
from bnprep.views.text import told_apart

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SURVEY = [f"{number}.json" for number in range(1, 8)]
X, Y = 2, 3  # places in a node
AWKWARD = ["<b>", "[red]", "$x$", "年齢", "a\x1b[2Jb", "</svg><script>"]


def run(folder, command, stdin=None, **environment):
    inherited = {key: value for key, value in os.environ.items() if "COLOR" not in key}
    merged = inherited | {"COLUMNS": "120"} | environment
    return subprocess.run(
        [*BNPREP, *shlex.split(command)],
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={key: value for key, value in merged.items() if value is not None},
    )


def output(folder, command, stdin=None, **environment):
    done = run(folder, command, stdin, **environment)
    assert done.returncode == 0, done.stderr
    assert not (command.startswith("show") and done.stderr)
    return done.stdout


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.pieces = [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.pieces.append(data)

    def all(self, tag, having=None):
        return [found for name, found in self.elements if name == tag and (not having or having in found)]

    def links_lead_somewhere(self):
        places = [f"#{attributes['id']}" for _, attributes in self.elements if "id" in attributes]
        return len(set(places)) == len(places) and {link["href"] for link in self.all("a", "href")} <= set(places)


def html_of(folder, reports):
    """In this process, which has matplotlib loaded already. A warning of its would reach the user."""
    with warnings.catch_warnings(action="error", category=UserWarning):
        return page_text(read_sections(str(folder / name) for name in reports.split()))


def page(folder, reports):
    return Page(html_of(folder, reports))


def edited(survey, name, folder, edit):
    report = json.loads((survey / name).read_text())
    edit(report)
    (folder / name).write_text(json.dumps(report))
    return str(folder / name)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for sample in SAMPLES.glob("*.csv"):
        shutil.copy(sample, folder)
    rules = """--missing 'age,income: -1,999' --filtered 'pool_*: if has_pool == "no"'"""
    for number, command in enumerate(
        [
            f"filter-values guests.csv {rules} -o marked.csv",
            "dedup marked.csv -o lean.csv",
            "discretize lean.csv --cuts age=30,50 -o clean.csv",
            "priors clean.csv --replicates 10 -o priors.csv",
            "bootstrap clean.csv --replicates 10 --mixture bag.json -o arcs.csv",
            "apply new_guests.csv -r 1.json -r 2.json -r 3.json",
            "query bag.json --target returns --given room=suite",
        ],
        1,
    ):
        output(folder, f"{command} --report {number}.json")
    return folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    draw = random.Random(0)
    with open(folder / "names.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(AWKWARD)
        for row in range(200):
            shared = draw.gauss(0, 1)
            writer.writerow([f"{shared + draw.gauss(0, 0.4):.3f}" if row else "" for _ in AWKWARD])
    output(folder, "filter-values names.csv --report 1.json")
    output(folder, "dedup names.csv --threshold 0.5 --report 2.json")
    output(folder, "discretize names.csv --report 3.json -o clean.csv")
    output(folder, "bootstrap clean.csv --replicates 5 --report 4.json")
    return folder


def test_terminal_draws_every_command(survey):
    screen = output(survey, f"show {' '.join(SURVEY)}")
    age = json.loads((survey / "3.json").read_text())["columns"]["age"]
    for expected in (
        r"pool_rating +█+▒+░+ +687 +24 +489",
        r"bill_usd +bill_eur +█+ +1\.000 +1,200",
        rf"\(30,50\] +{age['counts'][1]}",
        r"█│█",
        r"without priors +\d+",
        r"satisfaction +returns +█+ +1\.00",
        r"44 cells matched pool_\*",
        r"returns +yes +·+━*●",
    ):
        assert re.search(expected, screen), expected
    assert "\x1b" not in screen


@pytest.mark.parametrize("width", [20, 60, 200])
def test_terminal_keeps_to_its_width(survey, width):
    screen = output(survey, f"show {' '.join(SURVEY)}", COLUMNS=str(width))
    assert max(map(len, screen.splitlines())) == width


def test_no_color_is_respected(survey):
    colour = r"\x1b\[(\d+;)*(3|9)\dm"
    assert re.search(colour, output(survey, "show 1.json", FORCE_COLOR="1", TERM="xterm"))
    assert not re.search(colour, output(survey, "show 1.json", FORCE_COLOR="1", TERM="xterm", NO_COLOR="1"))


@pytest.mark.parametrize("width", ["25", "120"])
def test_an_ascii_terminal_gets_ascii(awkward, width):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "COLUMNS": width}
    screen = output(awkward, "show 1.json 2.json 3.json 4.json", **plain)
    assert screen.isascii() and "###" in screen and r"\u5e74\u9f62" in screen


def test_a_closed_pipe_ends_quietly(survey):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*BNPREP, "show", *SURVEY], cwd=survey, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_terminal_leaves_the_plotting_stack_alone(survey):
    imports = run(survey, f"show {' '.join(SURVEY)}", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "rich" in imports and not re.search("matplotlib|jinja2|pygraphviz|numba", imports)


def test_a_few_missing_cells_still_show():
    assert ASCII.draw_bar(Bar([(0.999, "main"), (0.001, "alert"), (0, "muted")]), 10).plain == "#########?"


def test_a_cut_at_a_whole_number_falls_after_its_bar(survey):
    output(survey, "discretize lean.csv -c satisfaction --cuts satisfaction=2,40 --report whole.json")
    (histogram,) = read_sections([str(survey / "whole.json")])[0].blocks[0].histograms
    assert len(histogram.counts) == 5
    assert [(cut.place, cut.label) for cut in histogram.cuts] == [(pytest.approx(2 / 5), "2")]


def test_a_cut_at_the_lowest_value_falls_after_its_bar(survey):
    (survey / "spend.csv").write_text("spend\n" + "0\n" * 30 + "".join(f"{number}.5\n" for number in range(50)))
    output(survey, "discretize spend.csv --cuts spend=0,20 --report spend.json")
    (histogram,) = read_sections([str(survey / "spend.json")])[0].blocks[0].histograms
    assert [cut.place for cut in histogram.cuts] == pytest.approx([1 / len(histogram.counts), 20 / 49.5])


def test_page_holds_the_whole_pipeline_and_nothing_remote(survey):
    found = page(survey, " ".join(SURVEY))
    titles = ["The consensus network", "What needs a decision", "What each step did", "Observed, missing"]
    titles += [
        "Dropped columns",
        "Histograms",
        "What the priors",
        "Coefficient curves",
        "Strengths against",
        "given room",
    ]
    places = [found.text.index(title) for title in titles]
    assert places == sorted(places)
    assert not found.all("script") and not found.all("link")
    assert found.links_lead_somewhere()
    assert len(found.all("img")) == 5 + 3 + 1
    for image in found.all("img"):
        svg = base64.b64decode(image["src"].removeprefix("data:image/svg+xml;base64,"))
        assert ElementTree.fromstring(svg).tag.endswith("svg")


def test_page_is_the_same_whatever_the_surroundings(survey, tmp_path):
    (tmp_path / "matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\nno.such.key: 1\n")
    (tmp_path / "temporary").mkdir()
    expected = output(survey, f"show {' '.join(SURVEY)} -o -", PYTHONHASHSEED="1")
    paths = shlex.join(str(survey / name) for name in SURVEY)
    odd = {"PYTHONHASHSEED": "2", "MPLBACKEND": "absent", "TMPDIR": str(tmp_path / "temporary")}
    for home in (None, os.devnull):
        assert output(tmp_path, f"show {paths} -o page.html", HOME=home, **odd) == ""
        assert (tmp_path / "page.html").read_text(encoding="utf-8") == expected
    assert not list((tmp_path / "temporary").iterdir())


def test_names_stay_text(awkward):
    reports = "1.json 2.json 3.json 4.json"
    found = page(awkward, reports)
    assert not found.all("b") and not found.all("script")
    for text in (found.text, output(awkward, f"show {reports}")):
        assert "\x1b" not in text
        for name in AWKWARD:
            assert text.count(name.replace("\x1b", r"\x1b")) >= 4


def titles_in(html):
    """Each drawn arc's class, by its tooltip."""
    return {unescape(title): kind for kind, title in re.findall(r'<path class="([^"]+)"[^>]*><title>(.*?)<', html)}


def part(html, start, end):
    return html[html.index(start) :].split(end)[0]


def learned(source, target, strength=1, **more):
    return {"from": source, "to": target, "strength": strength, "direction": 1, "compelled": True} | more


@pytest.mark.parametrize("reports", ["4.json 5.json", "5.json 4.json", "5.json"])
def test_the_page_opens_with_the_consensus_and_draws_it_once(survey, tmp_path, reports):
    def agree(report):
        report["reference"]["arcs"] = report["network"]["arcs"] = [learned("age", "room", 0.9)]

    edited(survey, "5.json", tmp_path, agree)
    shutil.copy(survey / "4.json", tmp_path)
    html = html_of(tmp_path, reports)
    assert titles_in(part(html, 'id="network"', 'id="decisions"')) == {"age -> room (0.90)": "same"}
    assert "age -> room (0.90)" not in titles_in(part(html, 'id="steps"', "<footer"))
    assert html.count("<figure id=") == len(reports.split())


def test_a_comparison_is_one_graph_with_its_differences_marked(survey, tmp_path):
    def disagree(report):
        either_way = {"compelled": False}
        report["reference"]["arcs"] = [
            learned(*"ab"),
            learned(*"bc", 0.2),
            learned(*"cd"),
            learned(*"ef", **either_way),
        ]
        report["network"]["arcs"] = [learned(*"ab"), learned(*"ac", 0.8), learned(*"dc"), learned(*"fe", **either_way)]

    path = edited(survey, "5.json", tmp_path, disagree)
    assert titles_in(part(html_of(tmp_path, "5.json"), 'id="steps"', "<footer")) == {
        "a -> b (1.00)": "same",
        "f -> e (1.00)": "same",
        "a -> c (0.80)": "gained",
        "b -> c (0.20)": "lost",
        "d -> c (1.00)": "reversed",
    }
    assert (
        "+ 1 only in the consensus: a -> c (0.80)\n- 1 only in the reference: b -> c (0.20)\n"
        "< 1 reversed: d -> c (1.00)\n= 2 in both\n"
    ) in output(tmp_path, f"show {path}")


def test_doubtful_arcs_need_a_decision_and_are_drawn_thin(survey, tmp_path):
    def doubt(report):
        report["network"]["arcs"] = [learned("age", "nights", direction=0.6), learned("age", "room", 0.55)]
        report["network"]["skipped"] = [learned("age", "returns", 0.9, reason="cycle")]

    edited(survey, "5.json", tmp_path, doubt)
    found = page(tmp_path, "5.json")
    decisions = part(found.text, "What needs a decision", "What each step did")
    assert "From 10 replicates, a strength has a standard error of up to 0.16." in decisions
    assert "1 doubtful arc, in under 70% of the replicates: age -> room (0.55)." in decisions
    assert "do not settle the direction of 1 arc: age -> nights." in decisions
    assert "1 frequent arc that would close a cycle: age -> returns (0.90)." in decisions
    assert "Left out of learning" in decisions
    strong, weak = [arc for arc in found.all("path", "marker-end") if "C" in arc["d"]][:2]
    assert float(strong["stroke-width"]) > 2 * float(weak["stroke-width"])
    assert "hollow" in strong["marker-end"] and "solid" in weak["marker-end"]


def page_of(arcs):
    return page_text([Section("r.json", "compare", "", "", "Compared.", [], [], [Graph(title="G", arcs=arcs)], {})])


def test_every_variable_of_a_large_graph_has_its_neighbourhood():
    names = [*AWKWARD, '"><i>', "a#b", *(f"v{at}" for at in range(300))]
    draw = random.Random(0)
    pairs = {(draw.choice(names[:at]), names[at]) for at in range(1, len(names)) for _ in range(2)}
    html = page_of([Arc(*pair) for pair in sorted(pairs)])
    found = Page(html)
    assert found.links_lead_somewhere() and not any(map(found.all, ("b", "i", "script")))
    picker = re.findall(r'href="#([\w-]+)">(.*?)</a>', part(html, 'class="picker"', "</nav>"))
    places = {unescape(name).replace(r"\x1b", "\x1b"): place for place, name in picker}
    assert set(places) == set(names)
    for name in names[:30]:
        own = part(html, f'id="{places[name]}"', 'class="neighbourhood"').split('class="whole"')[0]
        spelled = {f"{source} -> {target}" for source, target in pairs if name in (source, target)}
        assert set(titles_in(own)) == {arc.replace("\x1b", r"\x1b") for arc in spelled}
        children = {target for source, target in pairs if source == name}
        blanket = {name} | children | {source for source, target in pairs if target in {name} | children}
        assert set(re.findall(r'href="#(graph-\d+)"', own)) == {places[member] for member in blanket}


def test_a_large_comparison_draws_its_differences_even_in_a_cycle():
    same = [Arc(f"v{at}", f"v{at + 1}", 1) for at in range(400)]
    changed = [Arc("a", "b", 0.1, "gained"), Arc("b", "c", 0.1, "lost"), Arc("c", "a", 0.1, "unsure", "0.1 to 0")]
    whole = part(page_of(same + changed), 'class="whole"', "</figure>")
    assert titles_in(whole) == {"a -> b (0.10)": "gained", "b -> c (0.10)": "lost", "c -> a (0.1 to 0)": "unsure"}
    assert "Only the differences are drawn" in whole
    noisy = page_of([arc._replace(change="unsure") for arc in same] + changed)
    assert set(titles_in(part(noisy, 'class="whole"', "</figure>")).values()) == {"gained", "lost"}


def test_posteriors_and_the_predictors_of_gaps(tmp_path):
    draw = random.Random(0)
    frame = pd.DataFrame({"group": ["a", "b"] * 200, "x": [round(draw.gauss(50, 10), 2) for _ in range(400)]})
    frame["y"] = frame.x.where(frame.index % 7 > 0)
    frame["x"] = frame.x.where(frame.group == "a")
    output(tmp_path, "filter-values --report r.json", frame.to_csv(index=False))
    x = frame.x.dropna()
    spreads = (x.var() * 199 / stats.chi2.ppf([0.975, 0.025], 199)) ** 0.5
    expected = [x.mean(), *stats.norm.interval(0.95, x.mean(), x.sem()), x.std(), *spreads]
    for text in (page(tmp_path, "r.json").text, " ".join(output(tmp_path, "show r.json").split())):
        assert "x 200 group 100%" in text and "No column predicts those of y." in text
        shown = re.search(r"x 200 ([\d.]+) (\S+) to (\S+) (\S+) (\S+) to (\S+)", text).groups()
        assert list(map(float, shown)) == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize(
    ("numbers", "spelled"),
    [
        ((1998.584, 1998.401, 1998.767), "1998.58 1998.40 1998.77"),
        ((180796.1, 177903.0, 183689.2), "180800 177900 183700"),
        ((-0.001, -0.5, 0.6), "0.0 -0.5 0.6"),
        ((2, 1, float("inf")), "2 1 inf"),
    ],
)
def test_an_interval_keeps_the_digits_that_tell_its_ends_apart(numbers, spelled):
    assert told_apart(*numbers) == spelled.split()


def test_long_patterns_of_gaps_say_how_they_differ(tmp_path):
    rows = "a,b,c,d,e,f,g,h,i\n" + ",,,,,,,1,1\n" * 3 + "1,,,,,,,,1\n" * 2 + "2,2,2,2,2,2,2,2,2\n"
    output(tmp_path, "filter-values --report r.json", rows)
    assert "3 a, b, c, d, e, f and 1 more none 2 as the first; plus h; less a none" in page(tmp_path, "r.json").text


def test_gaps_and_overwritten_values_need_attention(tmp_path):
    rules = "--missing 'a: 9' --filtered 'b: if c == 1'"
    output(tmp_path, f"filter-values {rules} --report r.json", "a,b,c\n9,1,1\n9,2,0\n1,3,0\n2,4,0\n")
    assert read_sections([str(tmp_path / "r.json")])[0].attention == [
        "Over 20% of the values are missing in 'a' (50%). "
        "Where a question did not apply, mark its cells with a --filtered rule.",
        "Observed values were overwritten by a condition: 'b: if c == 1' (1 value). Check the rule or those rows.",
    ]


def test_drift_needs_attention(survey):
    header = (survey / "guests.csv").read_text().splitlines()[0]
    row = "1,150,48000,pilgrimage,4,standard,373.92,403.16,yes,2,1.3,4,4,yes"
    output(survey, "apply -r 1.json -r 2.json -r 3.json --report drift.json", f"{header}\n{row}\n")
    screen = output(survey, "show drift.json")
    assert re.search(r"drift from the fitted data in .*'purpose'", screen)
    assert re.search(r"age +▒+ +0 +1 +0", screen) and re.search(r"purpose +▒+ +0 +0 +1 +pilgrimage", screen)


@pytest.mark.parametrize(
    ("command", "stdin", "expected"),
    [
        ("filter-values guests.csv --suggest", None, "Suggested rules"),
        ("filter-values", "a,b\n", "in 0 rows"),
        ("dedup", "a,b\n", "Dropped none"),
        ("discretize", "a\n" + "0\n1\n" * 10, "0 (10), 1 (10)"),
        ("discretize --bins 2", "a\n-1e300\n0\n1\n2\n1e300\ninf\n", "Histograms"),
        ("discretize bodies.csv -c height --bins 20", None, "11 more bins"),
        ("bootstrap clean.csv --replicates 0", None, "No replicates were run"),
        ("bootstrap clean.csv --replicates 2 --emit resamples", None, "Drew 2 resamples"),
        ("bootstrap clean.csv --replicates 2 --max-parents 0", None, "12 unconnected variables"),
        ("bootstrap bodies.csv --replicates 2", None, "Strength is the share"),
        ("priors clean.csv --use priors.csv --coefficients 1", None, "with priors"),
        ("priors clean.csv --replicates 2 --max-parents 0", None, "12 unconnected variables"),
        ("priors arcs.csv", None, "Arcs and priors"),
        ("query bag.json --target room,returns", None, "given no evidence"),
    ],
)
def test_every_shape_of_report(survey, tmp_path, monkeypatch, command, stdin, expected):
    monkeypatch.setenv("COLUMNS", "120")
    output(survey, f"{command} --report {shlex.quote(str(tmp_path / 'r.json'))}", stdin)
    assert expected in terminal.draw(read_sections(["r.json"])).decode()
    assert expected in page(tmp_path, "r.json").text


def test_long_lists_say_that_they_are_cut(survey, tmp_path):
    def widen(report):
        report["columns"] = {f"c{at}": report["columns"]["age"] for at in range(2000)}

    def lengthen(report):
        arc = report["reference"]["arcs"][0]
        arcs = [arc | {"from": f"c{at // 3}", "to": f"c{at + 1}"} for at in range(2000)]
        report["reference"]["arcs"] = report["network"]["arcs"] = report["strengths"] = arcs

    for name, edit in (("1.json", widen), ("3.json", widen), ("5.json", lengthen)):
        edited(survey, name, tmp_path, edit)
    found = page(tmp_path, "1.json 3.json 5.json")
    for cut in ("first 150 of 2,000 rows", "48 of 2,000 columns", "strongest 250 of 2,000 arcs"):
        assert f"Cut to the {cut}" in found.text
    assert len(found.all("img")) == 48 + 1


@pytest.mark.parametrize("seed", range(10))
def test_layout_points_one_way_without_overlaps(seed):
    pairs = random.Random(seed).sample(list(combinations(range(60), 2)), 15 * (seed + 1))
    arcs = [Arc(f"variable {source}", f"variable {target}") for source, target in pairs]
    drawing = lay_out(arcs)
    nodes = {node.name: node for node in drawing.nodes}
    assert set(drawing.paths) == {(arc.source, arc.target) for arc in arcs}
    assert any(all(nodes[arc.source][axis] < nodes[arc.target][axis] for arc in arcs) for axis in (X, Y))
    assert lay_out(arcs[::-1]) == drawing
    assert_tidy(drawing)


@pytest.mark.parametrize(("parents", "children"), [(1, 0), (0, 1), (1, 1), (9, 2), (2, 40)])
def test_a_neighbourhood_has_parents_left_and_children_right(parents, children):
    arcs = [Arc(f"parent {'long ' * at}", "it", 0.5) for at in range(parents)]
    arcs += [Arc("it", f"child {at}", detail="0.10 to 0.90") for at in range(children)]
    drawing = lay_out_around("it", arcs)
    nodes = {node.name: node for node in drawing.nodes}
    assert set(drawing.paths) == set(drawing.captions) == {(arc.source, arc.target) for arc in arcs}
    assert all(nodes[arc.source].x < nodes[arc.target].x for arc in arcs)
    assert_tidy(drawing)


def ends_of(path):
    """The first and last points of SVG path data, in which H moves sideways."""
    points = []
    for letter, numbers in re.findall(r"([MCH])([^MCH]+)", path):
        values = [float(text) for text in numbers.split()]
        points.append((values[0], points[-1][1]) if letter == "H" else values[-2:])
    return points[0], points[-1]


def assert_tidy(drawing):
    nodes = {node.name: node for node in drawing.nodes}
    for one, other in combinations(drawing.nodes, 2):
        assert not is_on(one, other.x, other.y, other.label.width / 2, other.height / 2)
    for (source, target), path in drawing.paths.items():
        start, end = ends_of(path)
        assert is_on(nodes[source], *start, 2, 2)
        assert is_on(nodes[target], *end, 12, 12)
        assert not is_on(nodes[target], *end, 0, 0), "no room is left for the arrowhead"
    assert all(0 < node.x < drawing.width and 0 < node.y < drawing.height for node in drawing.nodes)


def is_on(node, x, y, x_reach, y_reach):
    return abs(x - node.x) <= node.label.width / 2 + x_reach and abs(y - node.y) <= node.height / 2 + y_reach


def test_layout_takes_any_name_as_text(capfd):
    names = ["<b>bold</b>", 'a" -> "b', "back\\", "\\N", "%1", "node", "", "nul\0", "数"]
    drawing = lay_out([Arc(source, target) for source, target in zip(names, names[1:])])
    assert [node.name for node in sorted(drawing.nodes, key=lambda node: node.x)] == names
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 1, "comm', "is damaged"),
        ("[1, 2]", "is not a bnprep report"),
        ('{"schema": 2, "command": "dedup"}', "from a newer bnprep"),
        ('{"schema": 1, "command": "forecast"}', "does not have"),
        ('{"schema": 1, "command": "dedup"}', "is damaged"),
    ],
)
def test_a_bad_report_gets_one_message_and_no_output(survey, tmp_path, text, message):
    shutil.copy(survey / "1.json", tmp_path)
    (tmp_path / "bad.json").write_text(text)
    (tmp_path / "page.html").write_text("before")
    for option in ("", "-o page.html"):
        done = run(tmp_path, f"show 1.json bad.json {option}")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert "'bad.json'" in done.stderr and message in done.stderr
    assert (tmp_path / "page.html").read_text() == "before"


@pytest.mark.parametrize("name", SURVEY)
def test_no_damage_to_a_key_escapes_as_a_traceback(survey, tmp_path, name):
    for key in json.loads((survey / name).read_text()):
        for junk in (None, "x", [None], {"x": 1}):
            path = edited(survey, name, tmp_path, lambda report, key=key, junk=junk: report.update({key: junk}))
            try:
                assert terminal.draw(read_sections([path]))
            except DataError as error:
                assert name in str(error)


@pytest.mark.parametrize(
    ("target", "code", "message"),
    [
        ("1.json", 2, "is an input"),
        ("link.html", 2, "is an input"),
        ("page.png", 2, "name it .html"),
        ("absent/page.html", 1, "folder does not exist"),
    ],
)
def test_bad_targets_are_refused(survey, tmp_path, target, code, message):
    shutil.copy(survey / "1.json", tmp_path)
    (tmp_path / "link.html").symlink_to("1.json")
    done = run(tmp_path, f"show 1.json -o {target}")
    assert done.returncode == code and message in done.stderr
    assert (tmp_path / "1.json").read_bytes() == (survey / "1.json").read_bytes()


MEASURE = """
<iframe src="page.html" width="%d" height="900"></iframe>
<script>onload = () => {
  const frame = frames[0], inner = frame.document, all = selector => [...inner.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const visible = selector => all(selector).filter(element => element.checkVisibility());
  const names = () => visible('#network rect').map(rect => rect.parentNode.querySelector('title').textContent);
  const labels = visible('#network a text');
  const seen = {
    names: names(),
    smallest: Math.min(...labels.map(label => box(label).height)),
    spilling: labels.filter(label => box(label).width > box(label.parentNode.querySelector('rect')).width).length,
    tables: visible('table').length,
  };
  all('#network .picker a').find(link => link.textContent == 'v3')?.click();
  seen.picked = names();
  all('#network .back')[0]?.click();
  seen.back = names();
  all('details').forEach(fold => fold.open = true);
  seen.images = all('img').map(image => image.naturalWidth > 0);
  seen.overflow = inner.documentElement.scrollWidth - inner.documentElement.clientWidth;
  seen.fetched = frame.performance.getEntriesByType('resource').length;
  document.documentElement.textContent = JSON.stringify(seen);
}</script>
"""


def in_a_browser(folder, width):
    (folder / "measure.html").write_text(MEASURE % width)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={folder / 'profile'}"]
    done = subprocess.run([*command, (folder / "measure.html").as_uri()], capture_output=True, text=True, timeout=120)
    return json.loads(Page(done.stdout).text)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
@pytest.mark.parametrize("width", [1280, 375])
def test_page_in_a_browser(survey, tmp_path, width):
    output(survey, f"show {' '.join(SURVEY)} -o {shlex.quote(str(tmp_path / 'page.html'))}")
    seen = in_a_browser(tmp_path, width)
    assert seen["images"] == [True] * 9
    assert seen["names"].count("satisfaction") == 1 and seen["smallest"] >= 10
    assert (seen["tables"], seen["spilling"], seen["overflow"], seen["fetched"]) == (0, 0, 0, 0)


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_picking_a_variable_in_a_browser(tmp_path):
    (tmp_path / "page.html").write_text(page_of([Arc(f"v{at // 2}", f"v{at}") for at in range(1, 60)]), "utf-8")
    seen = in_a_browser(tmp_path, 375)
    assert sorted(seen["picked"]) == ["v1", "v3", "v6", "v7"]
    assert len(seen["names"]) == 60 and seen["back"] == seen["names"] and not seen["overflow"]
