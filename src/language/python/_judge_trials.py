"""Finds the lines with which a student tried out the functions, after defining them.

A line such as `print(add("milk"))` leaves the module's variables other than a case expects them.
A line such as `load("words.txt")` may be what sets them up, and is no trial.
"""

from __future__ import annotations

import ast
import builtins
import collections
import itertools
import re
import sys
from types import ModuleType
from typing import Any

from _judge_names import (
    DEFINITIONS,
    bound,
    called,
    changed,
    mentioned,
    needed_statements,
    read,
    read_globally,
)

# A function with such a name exists to try the others.
TRIAL_NAME = re.compile(r"main|menu|(run_?)?(test|demo|check|assert|expect)\w*", re.IGNORECASE)

# A change is looked for this deep in a variable, and among this many items at each level.
DEPTH, ITEMS = 3, 30

CONTAINERS: tuple[Any, ...] = (dict, list, set, tuple, collections.deque)


def trials(
    statements: list[ast.stmt], case: ast.Module, tested: set[str], is_silent: bool
) -> list[ast.stmt]:
    """`tested` are the functions that cases call. Unless `is_silent`, a trial shows a result."""
    definitions = [own for own in statements if isinstance(own, DEFINITIONS)]
    if not definitions:
        return []
    first, last = statements.index(definitions[0]), statements.index(definitions[-1])
    between = [own for own in statements[first:last] if only_shows(own) or starts_trial(own)]
    trailing = between + statements[last + 1 :]
    trailing = [own for own in trailing if "__name__" not in mentioned(own)]
    reached = set().union(*map(mentioned, trailing))
    code = trailing + needed_statements(list(definitions), reached)
    if not is_silent and not any(map(shows_something, code)):
        return []
    own_names = {own.name for own in definitions}
    tried = own_names & tested
    others = own_names - tested - {own.name for own in definitions if is_exception(own)}
    tried |= {own.name for own in definitions if only_tries(own, others - {own.name})}
    checked = read(case) - bound(case) - own_names - vars(builtins).keys()
    used = (mentioned(case) - bound(case)).union(*map(read_globally, definitions))
    found = []
    for statement in trailing:
        # Any other function may be what sets the variables up, and the task may ask for `checked`.
        is_needed = read(statement) & ((others - tried) | checked) or sets_up(statement, used)
        is_trial = mentioned(statement) & (tried | {"sleep"}) or deleted(statement) & tried
        fills = is_silent and isinstance(statement, ast.Expr) and changed(statement) & used
        if is_trial and not is_needed or fills:
            tried |= bound(statement)
            found.append(statement)
        elif found:
            # A line that stays cannot run without the variables that it uses.
            variables = set().union(*map(bound, found)) & (read(statement) | deleted(statement))
            kept = needed_statements(found, variables) if variables else []
            found = [own for own in found if own not in kept]
    return found


def first_after_definitions(statements: list[ast.stmt], found: list[ast.stmt]) -> list[int]:
    """The indices of the first trial, and of each that follows a new class or variable."""
    indices: list[int] = []
    has_news = True
    for index, statement in enumerate(statements):
        if has_news and statement in found:
            indices.append(index)
            has_news = False
        has_news |= isinstance(statement, (ast.ClassDef, ast.Assign)) and statement not in found
    # Python allows only twenty blocks inside each other.
    return indices[:8]


def is_exception(definition: ast.stmt) -> bool:
    bases = definition.bases if isinstance(definition, ast.ClassDef) else []
    return any(name.endswith(("Error", "Exception")) for base in bases for name in read(base))


def deleted(tree: ast.AST) -> set[str]:
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return {node.id for node in nodes if isinstance(node.ctx, ast.Del)}


def hidden_builtins(statements: list[ast.stmt], case: ast.Module) -> set[str]:
    """The built-ins that the functions only call, and that a trial after them takes as variables."""
    definitions = [own for own in statements if isinstance(own, DEFINITIONS)]
    end = statements.index(definitions[-1]) + 1 if definitions else len(statements)
    trailing, own_names = statements[end:], {own.name for own in definitions}
    hidden = set().union(*map(bound, trailing)) & vars(builtins).keys()
    if not hidden or not any(read(own) & own_names for own in trailing):
        return set()
    for own in statements[:end]:
        hidden -= {own.name} if isinstance(own, DEFINITIONS) else bound(own)
    for tree in [*definitions, case]:
        functions = [call.func for call, _ in called(tree)]
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        hidden -= {node.id for node in names if node not in functions} & read_globally(tree)
    return hidden


def only_tries(function: ast.stmt, untested: set[str]) -> bool:
    """Whether it is a function such as `main` that sets nothing up for the others."""
    if not isinstance(function, ast.FunctionDef) or not TRIAL_NAME.fullmatch(function.name):
        return False
    has_global = any(isinstance(node, ast.Global) for node in ast.walk(function))
    return not (has_global or changed(function) - bound(function) or read(function) & untested)


def calls_any(statements: list[ast.stmt], functions: set[str]) -> bool:
    """Whether importing a module of these statements may call one of its own `functions`."""
    definitions = [own for own in statements if isinstance(own, DEFINITIONS)]
    others = [mentioned(own) for own in statements if not isinstance(own, DEFINITIONS)]
    reached = set().union(*(names for names in others if "__name__" not in names))
    needed = needed_statements(list(definitions), reached)
    return any(own.name in functions and own in needed for own in definitions)


def sets_up(statement: ast.stmt, used: set[str]) -> bool:
    """Whether it sets or fills a variable that the functions or the case use."""
    return not only_shows(statement) and bool((bound(statement) | changed(statement)) & used)


def starts_trial(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    name = getattr(call.func, "id", "") if isinstance(call, ast.Call) else ""
    return bool(TRIAL_NAME.fullmatch(name))


def only_shows(statement: ast.stmt) -> bool:
    return isinstance(statement, (ast.Expr, ast.Assert)) and shows_something(statement)


def shows_something(tree: ast.AST) -> bool:
    asserts = any(isinstance(node, ast.Assert) for node in ast.walk(tree))
    return asserts or any(name in ("print", "pprint", "input") for _, name in called(tree))


def state(modules: list[ModuleType]) -> dict[tuple[str, str], object]:
    """An outline of each variable and class of `modules`."""
    return {
        (module.__name__, name): outline(value, DEPTH)
        for module in modules
        for name, value in list(vars(module).items())
        if not name.startswith("__")
    }


def outline(value: object, depth: int) -> object:
    """Plain data that differs once `value` has changed. None of the submission's code is run."""
    kind = type(value)
    if kind in (int, str, bool):
        return value
    if depth == 0 or issubclass(kind, ModuleType):
        return id(value)
    for plain in CONTAINERS:
        if isinstance(value, plain):
            items = dict.values(value) if isinstance(value, dict) else plain.__iter__(value)
            first = [outline(item, depth - 1) for item in itertools.islice(items, ITEMS)]
            return plain.__len__(value), first
    try:
        return outline(dict(object.__getattribute__(value, "__dict__")), depth)
    except (AttributeError, TypeError):
        return id(value)


def modules_in(folder: str) -> list[str]:
    """The names of the submission's modules that have been imported."""
    files = {name: getattr(module, "__file__", None) for name, module in list(sys.modules.items())}
    return [name for name, file in files.items() if file and file.startswith(folder + "/")]
