"""The compiled search. Importing anything here imports numba.

Every search is built on one question: how much would this child's score gain from each possible extra
parent? `discrete` and `gaussian` answer it, `gains` remembers the answers, and `order` and `climb` ask.
"""
