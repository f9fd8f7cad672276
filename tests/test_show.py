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
import sys
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

from bnprep.commands.sections import read_sections
from bnprep.errors import DataError
from bnprep.views import terminal
from bnprep.views.blocks import Arc, Bar
from bnprep.views.glyphs import ASCII
from bnprep.views.page.layout import lay_out

SAMPLES = Path(__file__).parent.parent / "sample_data"
BNPREP = [sys.executable, "-m", "bnprep"]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SURVEY = [f"{number}.json" for number in range(1, 8)]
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


def page(folder, reports):
    return Page(output(folder, f"show {reports} -o -"))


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


def test_page_holds_the_whole_pipeline_and_nothing_remote(survey):
    found = page(survey, " ".join(SURVEY))
    titles = ["What changed", "What needs attention", "Observed, missing", "Dropped columns", "Histograms"]
    titles += [
        "Before and after",
        "Coefficient curves",
        "The reference and",
        "Strengths against",
        "given room",
    ]
    places = [found.text.index(title) for title in titles]
    assert places == sorted(places)
    reports = [json.loads((survey / name).read_text()) for name in ("4.json", "5.json")]
    arcs = [arc for report in reports for key in ("reference", "network") for arc in report[key]["arcs"]]
    assert len(found.all("path", "marker-end")) == len(arcs)
    assert not found.all("script") and not found.all("link")
    assert all(link["href"].startswith("#") for link in found.all("a"))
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


def test_doubtful_arcs_need_attention_and_are_drawn_thin(survey, tmp_path):
    def doubt(report):
        stray = {"from": "age", "to": "returns", "strength": 0.9, "direction": 1}
        report["reference"]["arcs"] = [stray | {"to": "room", "strength": 0.1}, stray | {"to": "nights"}]
        report["absent_from_reference"] = [stray]
        report["network"]["skipped"] = [stray | {"reason": "cycle"}]

    found = page(tmp_path, edited(survey, "5.json", tmp_path, doubt))
    opening = found.text[: found.text.index("The reference and the consensus")]
    assert "1 weak reference arc, in half the replicates or fewer: age -> room (0.10)." in opening
    assert "1 frequent arc absent from the reference: age -> returns (0.90)." in opening
    assert "Skipped 1 arc that would close a cycle: age -> returns (0.90)." in opening
    assert "Warning: left out of learning" in opening
    weak, strong = (float(arc["stroke-width"]) for arc in found.all("path", "marker-end")[:2])
    assert strong > 3 * weak


def test_gaps_and_overwritten_values_need_attention(tmp_path):
    rules = "--missing 'a: 9' --filtered 'b: if c == 1'"
    output(tmp_path, f"filter-values {rules} --report r.json", "a,b,c\n9,1,1\n9,2,0\n1,3,0\n2,4,0\n")
    assert read_sections([str(tmp_path / "r.json")])[0].attention == [
        "Over 20% of the values are missing in 'a' (50%).",
        "Observed values were overwritten by a condition: 'b: if c == 1' (1 value).",
    ]


def test_drift_needs_attention(survey):
    header = (survey / "guests.csv").read_text().splitlines()[0]
    row = "1,150,48000,pilgrimage,4,standard,373.92,403.16,yes,2,1.3,4,4,yes"
    output(survey, "apply -r 1.json -r 2.json -r 3.json --report drift.json", f"{header}\n{row}\n")
    screen = output(survey, "show drift.json")
    assert "drift from the fitted data in 2 columns" in screen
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
def test_every_shape_of_report(survey, tmp_path, command, stdin, expected):
    output(survey, f"{command} --report {shlex.quote(str(tmp_path / 'r.json'))}", stdin)
    assert expected in output(tmp_path, "show r.json")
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
    for cut in ("first 150 of 2,000 rows", "48 of 2,000 columns", "strongest 150 of 2,000 arcs"):
        assert f"Cut to the {cut}" in found.text
    assert len(found.all("img")) == 48 + 1


@pytest.mark.parametrize("seed", range(10))
def test_layout_points_right_without_overlaps(seed):
    pairs = random.Random(seed).sample(list(combinations(range(60), 2)), 15 * (seed + 1))
    arcs = [Arc(f"variable {source}", f"variable {target}", 1, True, True) for source, target in pairs]
    drawing = lay_out(arcs)
    nodes = {node.name: node for node in drawing.nodes}
    assert set(drawing.paths) == {(arc.source, arc.target) for arc in arcs}
    assert all(nodes[arc.source].x < nodes[arc.target].x for arc in arcs)
    for one, other in combinations(drawing.nodes, 2):
        assert not is_on(one, other.x, other.y, other.label.width / 2, other.label.height / 2)
    for (source, target), path in drawing.paths.items():
        numbers = [float(text) for text in re.findall(r"-?[\d.]+", path)]
        assert is_on(nodes[source], *numbers[:2], 2, 2)
        assert is_on(nodes[target], *numbers[-2:], 12, 12)
        assert not is_on(nodes[target], *numbers[-2:], 0, 0), "no room is left for the arrowhead"
    assert all(0 < node.x < drawing.width and 0 < node.y < drawing.height for node in drawing.nodes)
    assert lay_out(arcs[::-1]) == drawing


def is_on(node, x, y, x_reach, y_reach):
    return abs(x - node.x) <= node.label.width / 2 + x_reach and abs(y - node.y) <= node.label.height / 2 + y_reach


def test_layout_takes_any_name_as_text(capfd):
    names = ["<b>bold</b>", 'a" -> "b', "back\\", "\\N", "%1", "node", "", "nul\0", "数"]
    drawing = lay_out([Arc(source, target, 1, True, True) for source, target in zip(names, names[1:])])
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
<iframe src="page.html" width="1280" height="900" onload="
  const inner = this.contentDocument, all = selector => [...inner.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect(), labels = all('.network text');
  const frame = label => label.parentNode.querySelector('rect');
  document.body.textContent = JSON.stringify({
    images: all('img').map(image => image.naturalWidth > 0),
    labels: labels.map(label => label.textContent),
    smallest: Math.min(...labels.map(label => box(label).height)),
    spilling: labels.filter(label => box(label).width > box(frame(label)).width).length,
    tops: all('.panels figure').map(panel => box(panel).top),
    overflow: inner.documentElement.scrollWidth - inner.documentElement.clientWidth,
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
  })"></iframe>
"""


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_page_in_a_browser(survey, tmp_path):
    output(survey, f"show {' '.join(SURVEY)} -o {shlex.quote(str(tmp_path / 'page.html'))}")
    (tmp_path / "measure.html").write_text(MEASURE)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    done = subprocess.run([*command, (tmp_path / "measure.html").as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(Page(done.stdout).text)
    assert seen["images"] == [True] * 9
    assert {"satisfaction", "returns"} <= set(seen["labels"]) and seen["smallest"] >= 10
    assert (seen["spilling"], seen["overflow"], seen["fetched"]) == (0, 0, 0)
    assert seen["tops"][2] == seen["tops"][3], "the reference stands beside the consensus"
