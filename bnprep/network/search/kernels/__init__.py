"""The compiled search, which `docs/search.md` explains.

Every search is built on one question: how much would this child's score gain from each possible extra parent?
`gains` answers it, with `discrete`, `gaussian` and the scores; `memory` keeps the answers; `order` and `climb` ask.
"""
