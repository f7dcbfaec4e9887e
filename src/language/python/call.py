"""Imports a submission, evaluates one call, and prints the result as a Python literal.

Arguments: the submission's file, and a JSON file with `setup` and `call`. The expected value is
never here: the judge compares outside the sandbox. Standard output carries one of

    LITERAL           the value of the call's last statement
    raise NAME ...    the exception that it raised, then its base classes
    invalid MESSAGE   the problem's own code does not parse, or imports what is not installed

and nothing if the submission could not be imported.
"""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import json
import os
import sys
from types import CodeType
from typing import Any


def literal(value: Any) -> str:
    """Goes by the built-in types, so that no `__repr__` or `__eq__` of the submission has a say."""
    kind = type(value)
    if value is None or kind is bool:
        return repr(value)
    if issubclass(kind, int):
        # Python refuses to write very long numbers in decimal.
        return int.__repr__(value) if int.bit_length(value) < 10000 else hex(value)
    if issubclass(kind, str):
        return ascii(str.__str__(value))
    for plain in (float, complex, bytes):
        if issubclass(kind, plain):
            return plain.__repr__(value)
    if issubclass(kind, list):
        return "[" + ", ".join(map(literal, list.__iter__(value))) + "]"
    if issubclass(kind, tuple):
        items = list(map(literal, tuple.__iter__(value)))
        return "(" + ", ".join(items) + (",)" if len(items) == 1 else ")")
    if issubclass(kind, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in dict.items(value)) + "}"
    if issubclass(kind, (set, frozenset)):
        return "{" + ", ".join(sorted(map(literal, value))) + "}" if value else "set()"
    if kind.__module__ == "numpy" and getattr(value, "shape", None) == ():
        return literal(value.item())
    if kind.__module__ in ("fractions", "decimal"):
        return literal(int(value) if value == value // 1 else float(value))
    return f"<{kind.__name__} object>"


def parse(request: dict[str, str]) -> tuple[CodeType, CodeType, CodeType]:
    """The setup, the call's statements but the last, and its final expression."""
    tree = ast.parse(request["call"].strip(), "<call>")
    result = ast.parse("None", mode="eval")
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
        result = ast.Expression(last.value)
    return (
        compile(request["setup"], "<setup>", "exec", dont_inherit=True),
        compile(tree, "<call>", "exec", dont_inherit=True),
        compile(result, "<call>", "eval", dont_inherit=True),
    )


def show(error: BaseException) -> None:
    """Prints the traceback, less the frames of this file and of the import machinery."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith((__file__, "<frozen")):
        trace = trace.tb_next
    sys.stdout.flush()
    sys.__excepthook__(type(error), error.with_traceback(trace), trace)


def main() -> int:
    path, request = sys.argv[1:]
    # Whatever the submission prints goes to standard error instead.
    with os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace") as answer:
        os.dup2(2, 1)
        try:
            with open(request, encoding="utf-8") as file:
                setup, statements, result = parse(json.load(file))
        except SyntaxError as error:
            answer.write(f"invalid {error}")
            return 1

        folder, file_name = os.path.split(path)
        name = os.path.splitext(file_name)[0]
        sys.argv, sys.path[0] = [path], folder
        # Named outright, since Python would choose no loader for an ending such as .PY.
        loader = importlib.machinery.SourceFileLoader(name.strip("_"), path)
        spec = importlib.util.spec_from_file_location(loader.name, path, loader=loader)
        if spec is None:
            answer.write(f"invalid {file_name} cannot be imported")
            return 1
        module = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(spec.name, module)
        imported = False
        try:
            loader.exec_module(module)
            imported = True
            exec(setup, vars(module))
        except BaseException as error:
            show(error)
            if imported and isinstance(error, ModuleNotFoundError):
                answer.write(f"invalid {error}")
            return 1

        try:
            exec(statements, vars(module))
            value = eval(result, vars(module))
        except BaseException as error:
            show(error)
            answer.write("raise " + " ".join(base.__name__ for base in type(error).__mro__))
            return 1
        try:
            answer.write(literal(value))
        except RecursionError:
            answer.write("<a value that holds itself, or is nested too deeply>")
        return 0


if __name__ == "__main__":
    sys.exit(main())
