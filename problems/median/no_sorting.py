"""Fails if a file uses `sorted` or `.sort`, or imports anything. The file is read, never run."""

import ast
import sys

with open(sys.argv[1], "rb") as source:
    nodes = list(ast.walk(ast.parse(source.read())))


def is_sorted(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "sorted"


# Students may well call a list of their own `sorted`.
assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def offence(node: ast.AST) -> str:
    if "sorted" not in assigned and is_sorted(node):
        return "`sorted`"
    if "sorted" in assigned and isinstance(node, ast.Call) and is_sorted(node.func):
        return "`sorted`"
    if isinstance(node, ast.Attribute) and node.attr in ("sort", "sorted"):
        return f"`.{node.attr}`"
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return "an import"
    return ""


found = [node for node in nodes if offence(node)]
for node in found:
    print(f"line {getattr(node, 'lineno', 1)}: {offence(node)} is not allowed")
sys.exit(1 if found else 0)
