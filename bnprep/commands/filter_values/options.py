from dataclasses import dataclass
from typing import Any

from bnprep.commands.options import Product, TransformOptions
from bnprep.errors import DataError, require
from bnprep.options import Numbers, Option, Path, choice, file_read, parse_numbers, switch, text
from bnprep.table.names import Names, as_list
lazy from bnprep.study.file import read_study
lazy from bnprep.study.rules.syntax import parse_rule, parse_where


@dataclass(kw_only=True)
class Options(TransformOptions):
    """Mark cells as missing or filtered, by rule.

    \b
    Examples:
      bnprep filter-values guests.csv --missing 'age,income: -1,999'
      bnprep filter-values guests.csv --filtered 'pool_rating: if has_pool == "no"'
      bnprep filter-values guests.csv --suggest > study.toml
      bnprep filter-values guests.csv --study study.toml --where 'age >= 18'

    A rule is 'COLUMNS: VALUES' (such as 99, NA, 97..99 or <=0) or 'COLUMNS: if CONDITION', with and, or,
    not, in (...), is missing and is filtered. Rules run in the order given, after those of the study.
    """

    PYTHON_HELP = """`missing`, `filtered` and `rules` (a TOML file) run in the order of the keywords.
    With `suggest=True` the table comes back as it was, and `report["rules_file"]` holds the rules as TOML.

    >>> marked, report = filter_values(guests, missing="age: 999", filtered='pool_*: if has_pool == "no"')
    """

    STARTS_A_PIPE = True

    missing: Names | None = text(
        "Mark cells as missing: they exist, but are unknown.", "RULE", repeatable=True, reported=False
    )
    filtered: Names | None = text("Mark cells as filtered: they do not apply.", "RULE", repeatable=True, reported=False)
    rules: Path | list[Path] | None = file_read("Read rules from a file.", "FILE.toml", repeatable=True)
    where: Names | None = text("Keep only the rows where this is true.", "CONDITION", repeatable=True)
    suggest: bool = switch("Print a drafted study file with its evidence, in place of the table.")
    indicators: bool = switch("Add 0/1 columns NAME_missing and NAME_filtered.")
    on_missing: str = choice("Drop incomplete rows, or make missing a state.", ("keep", "drop", "state"), "keep")
    mean_prior: Numbers | None = text("A Normal prior for each mean in the report.", "MEAN,VARIANCE", unset="flat")
    precision_prior: Numbers | None = text("A Gamma prior for each precision there.", "SHAPE,SCALE", unset="flat")

    @property
    def product(self) -> Product:
        return Product.TEXT if self.suggest else Product.CHANGED_INPUT

    @property
    def reads_most_cells(self) -> bool:
        return False

    def check(self) -> None:
        changes = {name: getattr(self, name) for name in ("missing", "filtered", "rules", "indicators")}
        changes["on_missing"] = self.on_missing != "keep"
        flagged = any(value for name, value in changes.items() if name not in self.from_study)
        require(not (self.suggest and flagged), "--suggest changes nothing; run it without rules or other changes.")
        self.all_rules = [*self.stated.rules, *self._rules_in_order()]
        self.condition = self._condition()
        if self.mean_prior is not None:
            self.mean_prior = parse_numbers(self.mean_prior, "--mean-prior", "MEAN,VARIANCE", 2)
            require(self.mean_prior[1] > 0, "--mean-prior needs a positive variance.")
        if self.precision_prior is not None:
            self.precision_prior = parse_numbers(self.precision_prior, "--precision-prior", "SHAPE,SCALE", 2)
            require(min(self.precision_prior) > 0, "--precision-prior needs a positive shape and scale.")

    def reported(self, option: Option) -> Any:
        return self.all_rules if option.name == "rules" else super().reported(option)

    def _condition(self) -> str:
        """All that `--where` says, as one condition."""

        conditions = as_list(self.where)
        for condition in conditions:
            parse_where(condition)
        return conditions[0] if len(conditions) == 1 else " and ".join(f"({one})" for one in conditions)

    def _rules_in_order(self) -> list[tuple[str, str]]:
        """The state and text of each rule, from the flags and the files."""

        waiting = {name: as_list(getattr(self, name)) for name in ("missing", "filtered", "rules")}
        mentions = [name for name in self.order_given if name in waiting]
        mentions += [name for name in waiting if name not in mentions]
        rules: list[tuple[str, str]] = []
        for position, name in enumerate(mentions):
            # A flag is repeated for each value, while a Python keyword brings all of its own at once.
            count = 1 if name in mentions[position + 1 :] else len(waiting[name])
            values, waiting[name] = waiting[name][:count], waiting[name][count:]
            for value in values:
                rules += _rules_in_file(value) if name == "rules" else [(name, value)]
        for _, rule in rules:
            parse_rule(rule)
        return rules


def _rules_in_file(path: str) -> list[tuple[str, str]]:

    study = read_study(path)
    if study.sections or any(meaning.labels for meaning in study.columns.values()):
        raise DataError(f"{study.label} has options or labels, which --rules would ignore; give it to --study.")
    return list(study.rules)
