"""What was forced on a network, and how it was learned, is said wherever the network is shown."""

import html
import re
from pathlib import Path

import pytest
from support import ROOT, collider_data, report, run


def arcs_in(value):
    if isinstance(value, dict) and "from" in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arcs_in(part)


def learn(command, *flags, frame=None):
    content = (collider_data(300) if frame is None else frame).to_csv(index=False)
    return run(command, "--replicates", 4, "--report", "r.json", *flags, stdin=content)


def methods(path="r.json"):
    run("show", path, "-o", "page.html")
    text = html.unescape(re.search(r"<h4>Methods</h4>\s*<p>(.*?)</p>", Path("page.html").read_text())[1])
    assert "".join(text.split()) in "".join(run("show", path).out.split())
    return text


@pytest.mark.parametrize("command", [["bootstrap"], ["bootstrap", "--replicates", 0], ["priors"]])
def test_a_required_arc_is_marked_everywhere(command):
    learned = learn(*command, "--require", "e->a", "--network", "n.dot")
    assert "required" not in learned.out and "(1 required)" in run("show", "r.json").out
    marks = {(arc["from"], arc["to"], arc.get("required", False)) for arc in arcs_in(report("r.json"))}
    assert {mark for mark in marks if mark[2] or mark[:2] == ("e", "a")} == {("e", "a", True)} != marks
    assert re.findall(r'"(.)" -> "(.)" .*label="required"', Path("n.dot").read_text()) == [("e", "a")]
    rows = [line.split() for line in run("show", "r.json").out.splitlines()]
    assert [row[:2] for row in rows if row[-1:] == ["required"] and len(row[0]) == 1] == [["e", "a"]]
    assert "e -> a was required" in methods()
    page = Path("page.html").read_text()
    assert page.count(' required" d=') == page.count("e -&gt; a (required)") == page.count("<title>e -&gt; a") > 0
    assert page.count("<td>required</td>") == 1 and "required, not learned" in page


@pytest.mark.parametrize("command", ["bootstrap", "priors"])
def test_the_methods_paragraph(command):
    constraints = ["--tier", "a,b", "--tier", "c", "--roots", "e", "--forbid", "d->c", "--max-parents", 2]
    learn(command, "--score", "mdl", "--search", "tabu", "--seed", 17, "--coefficient", 0.5, *constraints)
    text = methods()
    facts = ["300 rows", "MDL", "tabu", "0.5", "(a, b) then (c)", "e had no parents", "d -> c was forbidden"]
    for fact in (*facts, "at most 2 parents", "not weighted", "4 replicates", "seed was 17"):
        assert fact in text


def test_the_methods_of_a_released_report():
    text = methods(ROOT / "tests/released/0.1.0/bootstrap.json")
    assert "bnprep 0.1.0" in text and "BIC" in text and "effective" not in text


def test_the_methods_state_the_design():
    frame = collider_data(300).assign(home=lambda data: data.index // 3, share=lambda data: 0.5 + data.index % 2)
    learn("bootstrap", "--weights", "share", "--cluster", "home", frame=frame)
    text, effective = methods(), report("r.json")["effective_rows"]
    for fact in ("sampling weights in share", "100 clusters of home", f"sample size was {effective:.0f}."):
        assert fact in text
