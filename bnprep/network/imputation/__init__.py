"""Filling missing cells. Each variable has a local model: a regression on its network's posterior and on the others.

`coding` and `scales` turn a variable into states and features, which `rows` holds. `fitting` makes an `imputer`: it
chooses each variable's `neighbourhoods`, and `training` fits its `local` model by `regression`. `completion` fills a
table by `sampling`, from a Gaussian `start` and within the `gates`.
"""
