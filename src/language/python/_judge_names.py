"""Tells the submission's names from Python's built-in ones, so that neither passes for the other."""

from __future__ import annotations

import ast
import builtins
import sys
from typing import Any

# With these a call can look at the submission without naming anything in it.
INSPECTING = {"open", "globals", "locals", "vars", "dir", "eval", "exec", "__import__"}

LIBRARIES = ("heapq", "itertools", "random", "statistics")

OF_THE_CASE = " of the case"

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def defined_by(names: dict[str, Any], asked_for: list[str]) -> set[str]:
    """The submission's own names. A variable such as `sum = 0` does not replace a built-in, and an
    import from the standard library does not define a function that is `asked_for`."""
    built_in = vars(builtins).keys() | {name for name in asked_for if callable(names.get(name))}
    return {
        name
        for name, value in names.items()
        if name not in built_in or (callable(value) and not is_from_python(value))
    }


def is_from_python(value: object) -> bool:
    """Whether it is a built-in, or a function such as `math.pow`."""
    module = getattr(value, "__module__", None)
    is_library = module in LIBRARIES and not is_submitted(module)
    return isinstance(value, type(len)) or module == "builtins" or is_library


def is_submitted(module: str) -> bool:
    """Whether the submission's own file has the name of this standard module."""
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    return module not in sys.modules or path.startswith(sys.path[0] + "/")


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
        elif isinstance(node, DEFINITIONS):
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


def read_globally(tree: ast.AST) -> set[str]:
    """The names that the code reads, apart from the variables of a function or of a method."""
    if isinstance(tree, ast.ClassDef):
        return {name for part in ast.iter_child_nodes(tree) for name in read_globally(part)}
    if not isinstance(tree, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return read(tree)
    declarations = [node for node in ast.walk(tree) if isinstance(node, ast.Global)]
    shared = {name for node in declarations for name in node.names}
    return (read(tree) - bound(tree)) | shared


def mentioned(tree: ast.AST) -> set[str]:
    """The global names and the attributes that the code reads."""
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return read_globally(tree) | attributes


def needed_statements(statements: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """The statements that set one of `names`, to which is added whatever those need in turn."""
    rest = {
        own: {own.name} if isinstance(own, DEFINITIONS) else bound(own) | changed(own)
        for own in statements
        if not isinstance(own, (ast.Import, ast.ImportFrom))
    }
    needed: list[ast.stmt] = []
    while True:
        found = [statement for statement, sets in rest.items() if sets & names]
        if not found:
            return needed
        for statement in found:
            del rest[statement]
            names |= mentioned(statement)
        needed += found


def changed(tree: ast.AST) -> set[str]:
    """The names of which the code takes a method or an item, as in `rows.append(input())`."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.Attribute, ast.Subscript))]
    return {node.value.id for node in nodes if isinstance(node.value, ast.Name)} - {"sys"}


def rename(trees: list[ast.Module], private: set[str]) -> None:
    """Gives the case its own names for these, which no code of the submission can see."""
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in private:
                node.id += OF_THE_CASE
            elif isinstance(node, ast.FunctionDef) and node.name in private and node in tree.body:
                node.name += OF_THE_CASE
            elif isinstance(node, ast.alias) and (node.asname or node.name) in private:
                node.asname = (node.asname or node.name) + OF_THE_CASE


def keep_apart(
    setup: ast.Module, call: ast.Module, names: dict[str, Any], request: dict[str, Any]
) -> None:
    """Keeps the case's arguments, imports and helpers from replacing the submission's own."""
    nodes = [node for tree in (setup, call) for node in ast.walk(tree)]
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    assigned = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    others = [node for node in nodes if isinstance(node, (ast.arg, ast.FunctionDef, ast.alias))]
    arguments = (assigned & set(request["arguments"])).difference(*map(bound, others))
    helpers = set(request["helpers"])
    imports = [node for node in nodes if isinstance(node, ast.alias) and "." not in node.name]
    imported = {node.asname or node.name for node in imports}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    clashing = ((arguments | helpers | imported) & names.keys()) - parameters
    for name in clashing:
        names[name + OF_THE_CASE] = names[name]
    # Without a reference, a variable of `setup` may be meant for the functions to read.
    passed = arguments & only_passed(call, with_copies=request["has_reference"])
    passed -= set() if request["has_reference"] else bound(setup)
    steps = [step for step in call.body if isinstance(step, (ast.Import, ast.ImportFrom))]
    steps = [step for step in steps if getattr(step, "module", "math") == "math"]
    modules = [node for step in steps for node in step.names if node.name not in ("*", "typing")]
    own_imports = {node.asname or node.name for node in modules if node in imports}
    with open(names["__file__"], encoding="latin-1") as file:
        imports_anywhere = " ".join(line for line in file if "import " in line)
    own_imports = {name for name in own_imports if name not in imports_anywhere}
    if read(call) & (INSPECTING - {"open"}) or "patch" in mentioned(call):
        own_imports.clear()
    rename([setup, call], clashing | passed | (own_imports - bound(setup) - parameters))


def share_settings(setup: ast.Module, call: ast.Module, names: dict[str, Any]) -> None:
    """Lets a variable of `setup` replace the submission's after all, if both are of one kind.

    Without a reference, nothing else shows whether the functions are meant to read it.
    """
    shared, passed = {}, only_passed(call)
    for private in bound(setup) & names.keys():
        name, is_private, _ = private.partition(OF_THE_CASE)
        if not is_private or name not in names or (private in passed and is_table(names[name])):
            continue
        if is_placeholder_for(names[name], names[private]):
            names[name], shared[private] = names[private], name
    for node in ast.walk(call):
        if isinstance(node, ast.Name):
            node.id = shared.get(node.id, node.id)


def is_table(value: object) -> bool:
    """Whether it has contents of its own, as `letters = "aeiou"` has."""
    return isinstance(value, (str, list, tuple, set, dict)) and bool(value)


def is_placeholder_for(own: object, given: object) -> bool:
    are_numbers = isinstance(own, (int, float)) and isinstance(given, (int, float))
    return own is None or are_numbers or (type(own) is type(given) and not callable(own))


def only_passed(call: ast.Module, with_copies: bool = False) -> set[str]:
    """The arguments of the one function that the case calls, which must not read them as globals."""
    calls = [node for node in ast.walk(call) if isinstance(node, ast.Call)]
    calls = [node for node in calls if getattr(node.func, "attr", None) != "copy"]
    own = [node for node in calls if getattr(node.func, "id", None) not in vars(builtins)]
    if len(own) != 1:
        return set()
    arguments = own[0].args
    if with_copies:
        arguments = [*map(original_of, arguments + [named.value for named in own[0].keywords])]
    return {node.id for node in arguments if isinstance(node, ast.Name)}


def original_of(node: ast.expr) -> ast.expr:
    """The `rows` of `rows[:]`, `rows.copy()` or `list(rows)`. Anything else is its own original."""
    if isinstance(node, ast.Subscript) and ast.dump(node.slice) == ast.dump(ast.Slice()):
        return node.value
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value if node.func.attr == "copy" else node
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("list", "dict", "set"):
        return node.args[0] if node.args else node
    return node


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


def hides(name: str, names: dict[str, Any], nodes: list[ast.AST]) -> bool:
    """Whether the submission has taken the name of the module that the case uses.

    That may be by `from random import random`, or by a function `copy` or a variable `string`.
    """
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    attributes = [node for node in nodes if isinstance(node, ast.Attribute) and node.value in uses]
    own, module = names[name], sys.modules.get(name)
    if len(uses) != len(attributes) or module is own:
        return False
    if module is None or getattr(module, name, module) is not own:
        is_read = all(isinstance(node.ctx, ast.Load) for node in attributes)
        if not is_read or all(node.attr in dir(own) for node in attributes):
            return False
        try:
            module = __import__(name)
        except ImportError:
            return False
    return all(hasattr(module, node.attr) for node in attributes)


def import_forgotten(trees: list[ast.Module], names: dict[str, Any]) -> None:
    """Imports `math` for a case that uses `math.pi`, whether or not the submission has done so."""
    standard: frozenset[str] = getattr(sys, "stdlib_module_names", frozenset({"math", "random"}))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    owners = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    used = {owner.id for owner in owners if isinstance(owner, ast.Name)}
    forgotten = (used & standard).difference(*map(bound, trees))
    forgotten = {name for name in forgotten if name not in names or hides(name, names, nodes)}
    names.update({name + OF_THE_CASE: __import__(name) for name in forgotten})
    rename(trees, forgotten)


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
