"""Drafting a study file for a raw table. `draft.py` is the way in, and `docs/suggest.md` says what it finds.

Each column is first summed up as a `Profile`. From those come:

- entries for `[columns]`: `design`, `number_roles`, `scales` (with its `ladders`) and `multi_selects`;
- rules for *codes*, the values that stand for no answer: `codes` finds them, and `code_rules` and `zeros` write them;
- rules for *skips*, the questions that were not asked. The column that decides is the *gate*. `gates` screens the
  possible ones, `closing` tests one, `gate_choice` picks among those that pass, `skips` does so for each column,
  and `skip_rules` writes the rules. `fillers` does the same where a skip was filled in with a value.

`text` spells the draft as TOML.
"""
