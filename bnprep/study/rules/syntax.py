"""Parsing a rule, `COLUMNS: VALUES` or `COLUMNS: if CONDITION`, into a tree. Nothing is ever evaluated as code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, NoReturn

from bnprep import limits
from bnprep.errors import UsageError, require, shown
from bnprep.table import names
from bnprep.table.cells import STATE_NAMES
from bnprep.table.levels import as_number
from bnprep.table.names import clean


class Literal(NamedTuple):
    text: str
    number: float | None  # None for words, and for anything in quotes


class Span(NamedTuple):
    low: float
    high: float


class NumberTest(NamedTuple):
    """A listed value such as `>= 90`."""

    operator: str
    number: float


Value = Literal | Span | NumberTest


class Name(NamedTuple):
    """On the right of a comparison, a bare word is a column if there is one of that name, else text."""

    text: str
    certain: bool  # it can only be a column, as when it is in backticks


class Compare(NamedTuple):
    column: str
    operator: str
    other: Literal | Name


class Among(NamedTuple):
    column: str
    values: list[Value]


class HasState(NamedTuple):
    column: str
    state: int


class Logic(NamedTuple):
    operator: str  # and, or, not
    parts: list  # of conditions


Condition = Compare | Among | HasState | Logic


class Rule(NamedTuple):
    columns: str
    test: list[Value] | Condition


_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_VALUE = re.compile(rf"\s*(?:({_QUOTED})\s*|([^,]*))(?:,|\Z)")
_TOKEN = re.compile(rf"""\s*({_QUOTED}|`(?:[^`]|``)*`|[<>=!]=|<>|[<>=(),]|[^\s<>=!(),"'`][^\s<>=!(),"`]*)""")
_IF = re.compile(r"if(?:[\s(`]|$)", re.IGNORECASE)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_SYNONYMS = {"=": "==", "<>": "!="}
_KEYWORDS = {"and", "or", "not", "in", "is"}


class _Unreadable(Exception):
    """What is wrong with a text, before it is known what to call the text."""


def parse_rule(text: str) -> Rule:
    with _explained("in the rule", text):
        columns, *rest = names.split(text, ":")
        body = ":".join(rest).strip()
        if not columns.strip() or not body:
            _fail("write it as 'COLUMNS: VALUES' or 'COLUMNS: if CONDITION'")
        if _IF.match(body):
            return Rule(columns, _Parser(body[2:]).condition())
        return Rule(columns, [_value(piece) for piece in _pieces(body)])


def parse_where(text: str) -> Condition:
    with _explained("in --where", text):
        return _Parser(text).condition()


@contextmanager
def _explained(place: str, text: str) -> Iterator[None]:
    require(len(text) <= limits.RULE_LENGTH, f"a rule is longer than {limits.RULE_LENGTH:,} characters; split it.")
    try:
        if not text.isascii() and re.search("[\ud800-\udfff]", text):
            _fail("it is not valid UTF-8")
        yield
    except _Unreadable as problem:
        raise UsageError(f"{place} {shown(text)}: {problem}.") from None


def names_in(test: list[Value] | Condition) -> Iterator[Name]:
    """Every word of a condition that is, or may be, a column."""
    if isinstance(test, Logic):
        for part in test.parts:
            yield from names_in(part)
    elif not isinstance(test, list):
        yield Name(test.column, True)
        if isinstance(test, Compare) and isinstance(test.other, Name):
            yield test.other


def spell_name(name: str) -> str:
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _KEYWORDS and as_number(name) is None
    return name if plain else "`" + name.replace("`", "``") + "`"


def spell_text(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _pieces(body: str) -> Iterator[str]:
    position = 0
    while position < len(body) and (match := _VALUE.match(body, position)):
        yield match[1] or match[2].strip()
        position = match.end()


def _value(piece: str) -> Value:
    if not piece:
        _fail('a value is empty; write "" to match empty cells')
    if piece[0] in "\"'":
        if re.fullmatch(_QUOTED, piece):
            return Literal(clean(_unquoted(piece)), None)
        _fail(f"the quotes in {shown(piece)} do not match")
    if match := re.fullmatch(r"(<=|>=|==|!=|<|>|=)\s*(.*)", piece, re.DOTALL):
        number = as_number(match[2])
        if number is None:
            _fail(f"{match[1]} needs a number after it; put text such as {shown(piece)} in quotes")
        return NumberTest(_SYNONYMS.get(match[1], match[1]), number)
    low, dots, high = (part.strip() for part in piece.partition(".."))
    ends = as_number(low), as_number(high)
    if dots and ends != (None, None):
        if ends[0] is None or ends[1] is None or ends[0] > ends[1]:
            _fail(f"the range {shown(piece)} needs two numbers, the smaller first")
        return Span(ends[0], ends[1])
    return Literal(clean(piece), as_number(piece))


def _unquoted(token: str) -> str:
    return token[1:-1].replace(token[0] * 2, token[0])


def _fail(problem: str) -> NoReturn:
    raise _Unreadable(problem)


class _Parser:
    def __init__(self, text: str) -> None:
        self.depth = 0
        tokens, position, text = [], 0, text.rstrip()
        while position < len(text):
            match = _TOKEN.match(text, position)
            if not match:
                _fail(f"cannot read {shown(text[position:].strip(), 20)}; close every quote and backtick")
            tokens.append(_SYNONYMS.get(match[1], match[1]))
            position = match.end()
        self.tokens = ["", *reversed(tokens)]  # a stack: the next token is last, and "" marks the end

    def condition(self) -> Condition:
        tree = self._either()
        if self.tokens[-1]:
            self._expected("'and', 'or' or the end")
        return tree

    def _either(self) -> Condition:
        parts = [self._both()]
        while self._accept("or"):
            parts.append(self._both())
        return parts[0] if len(parts) == 1 else Logic("or", parts)

    def _both(self) -> Condition:
        parts = [self._single()]
        while self._accept("and"):
            parts.append(self._single())
        return parts[0] if len(parts) == 1 else Logic("and", parts)

    def _single(self) -> Condition:
        self.depth += 1
        if self.depth > limits.RULE_DEPTH:
            _fail(f"it is nested more than {limits.RULE_DEPTH} deep")
        tree: Condition
        if self._accept("not"):
            tree = Logic("not", [self._single()])
        elif self._accept("("):
            tree = self._either()
            self._require(")")
        else:
            tree = self._test()
        self.depth -= 1
        return tree

    def _test(self) -> Condition:
        left = self._operand()
        if self.tokens[-1] in _MIRRORED:
            operator, right = self.tokens.pop(), self._operand()
            if isinstance(left, Name):
                return Compare(left.text, operator, right)
            if isinstance(right, Name):
                return Compare(right.text, _MIRRORED[operator], left)
        if isinstance(left, Literal):
            _fail(f"{shown(left.text)} is a value; put a column's name in backticks")
        tree: Condition
        if self._accept("is"):
            negated = self._accept("not")
            if self.tokens[-1].lower() not in STATE_NAMES:
                self._expected("'missing', 'filtered' or 'observed'")
            tree = HasState(left.text, STATE_NAMES.index(self.tokens.pop().lower()))
        else:
            negated = self._accept("not")
            if not self._accept("in"):
                self._expected("a comparison such as == or >, 'in' or 'is'")
            tree = Among(left.text, self._list())
        return Logic("not", [tree]) if negated else tree

    def _list(self) -> list[Value]:
        self._require("(")
        values: list[Value] = []
        while not values or self._accept(","):
            quoted = self.tokens[-1][:1] in ("'", '"')
            values.append(_value(self.tokens.pop() if quoted else self._words()))
        self._require(")")
        return values

    def _operand(self) -> Literal | Name:
        token = self.tokens[-1]
        if token[:1] in ("'", '"', "`"):
            text = clean(_unquoted(self.tokens.pop()))
            return Name(text, True) if token[0] == "`" else Literal(text, None)
        words = clean(self._words())
        number = as_number(words)
        return Name(words, False) if number is None else Literal(words, number)

    def _words(self) -> str:
        words: list[str] = []
        while (token := self.tokens[-1]) and token[0] not in "<>=!(),\"'`" and token.lower() not in _KEYWORDS:
            if token in ("&", "&&", "|", "||", "+", "-", "*", "/") and words:
                _fail(f"there is no {shown(token)} operator; conditions join with 'and' and 'or'")
            words.append(self.tokens.pop())
        if not words:
            self._expected("a column or a value")
        return " ".join(words)

    def _accept(self, word: str) -> bool:
        return self.tokens[-1].lower() == word and bool(self.tokens.pop())

    def _require(self, word: str) -> None:
        if not self._accept(word):
            self._expected(shown(word))

    def _expected(self, what: str) -> NoReturn:
        _fail(f"expected {what}, but found {shown(self.tokens[-1]) if self.tokens[-1] else 'the end'}")
