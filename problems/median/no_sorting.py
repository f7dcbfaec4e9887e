"""Fails if a file names `sorted` or `.sort`, or imports anything. It reads the file, never runs it."""

import ast
import sys


def offence(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and node.id == "sorted":
        return "`sorted`"
    if isinstance(node, ast.Attribute) and node.attr in ("sort", "sorted"):
        return f"`.{node.attr}`"
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return "an import"
    return ""


with open(sys.argv[1], "rb") as source:
    found = [node for node in ast.walk(ast.parse(source.read())) if offence(node)]
for node in found:
    print(f"line {getattr(node, 'lineno', 1)}: {offence(node)} is not allowed")
sys.exit(1 if found else 0)
