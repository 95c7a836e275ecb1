"""Is TD learning or Q-learning stable on this MDP?

    model = rlstab.from_gymnasium(env, discount=0.99)
    result = rlstab.check(model, "q-learning", step_size=0.1)
    result.verdict, result.jsr.upper

Each command is a function, each option a keyword, and each key of its JSON an attribute. A function
takes a Model, a dictionary of a model's keys, or the path of a model file. `progress` may be False,
or a function of the stage and the fraction done.
"""

from ._commands import bound, check, example, inspect, jsr, region, rules, search, simulate, verify
from ._library import Error, FileError, InputError, NumericalError, OutOfMemory
from ._model import Model, from_gymnasium, load
from ._parts import merge
from ._reproduce import reproduce
from ._result import Result
from ._rule import LinearRule, Transition

__all__ = [
    "Error",
    "FileError",
    "InputError",
    "LinearRule",
    "Model",
    "NumericalError",
    "OutOfMemory",
    "Result",
    "Transition",
    "bound",
    "check",
    "example",
    "from_gymnasium",
    "inspect",
    "jsr",
    "load",
    "merge",
    "region",
    "reproduce",
    "rules",
    "search",
    "simulate",
    "verify",
]
