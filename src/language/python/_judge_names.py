"""Tells the submission's names from Python's built-in ones, so that neither passes for the other."""

from __future__ import annotations

import ast
import builtins
from typing import Any

# With these a call can look at the submission without naming anything in it.
INSPECTING = {"open", "globals", "locals", "vars", "dir", "eval", "exec", "__import__"}


def defined_by(names: dict[str, Any]) -> set[str]:
    """The submission's own names. A variable such as `sum = 0` does not replace a built-in."""
    built_in = vars(builtins)
    return {
        name
        for name, value in names.items()
        if name not in built_in or (callable(value) and value is not built_in[name])
    }


def called(tree: ast.AST) -> list[tuple[ast.Call, str]]:
    """The calls of a plain name, the outermost first."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return [(node, node.func.id) for node in calls if isinstance(node.func, ast.Name)]


def bound(tree: ast.AST) -> set[str]:
    """The names that the code gives a value to."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            found.add(node.name)
        elif isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.alias):
            found.add((node.asname or node.name).partition(".")[0])
    return found


def read(tree: ast.AST) -> set[str]:
    """The names whose values the code uses."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return {node.id for node in nodes if isinstance(node.ctx, ast.Load)}


def restore_builtins(trees: list[ast.Module], names: dict[str, Any], own: set[str]) -> None:
    """Makes `list(f())` mean the built-in, though the submission has a variable called `list`."""
    hidden = (names.keys() & vars(builtins).keys()) - own
    for tree in trees:
        for node, name in called(tree):
            if name in hidden and not any(name in bound(other) for other in trees):
                built_in = ast.parse(f"__builtins__[{name!r}]", mode="eval").body
                for part in ast.walk(built_in):
                    ast.copy_location(part, node.func)
                node.func = built_in


def missing(setup: ast.Module, call: ast.Module, own: set[str], defines: list[str]) -> str:
    """The function that the submission lacks, if Python's own would answer the call in its place."""
    provided = own | bound(setup) | bound(call)
    for name in defines:
        if name not in provided and name in read(setup) | read(call):
            return name

    # A call that cannot reach the submission has the same value for everyone.
    reaching = own | INSPECTING
    for statement in setup.body + call.body:
        imports = any(isinstance(node, ast.alias) for node in ast.walk(statement))
        if imports or read(statement) & reaching:
            if statement in call.body or "*" in bound(statement):
                return ""
            reaching |= bound(statement) | (read(statement) - vars(builtins).keys())
        else:
            reaching -= bound(statement)
    if read(call) - provided - vars(builtins).keys():
        # Python reports a name that nobody defines.
        return ""
    functions = [name for _, name in called(call) if name not in provided]
    return " or ".join(dict.fromkeys(functions))
