"""One step for each command. A transform has `fit`, `apply` and `run`; its fitted state is its report."""
