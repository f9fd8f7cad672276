"""A network with probabilities: fitting them, asking questions, and writing them out.

`parameters` fits a network to the `cases`: `gate_finding` reads their `skip_rules`, `layout` adds the arcs that those
need, and `filling` draws the missing cells. `inference` and `prediction` ask the result, and `export` and `mixture`
write it.
"""
