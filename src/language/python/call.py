"""Imports a submission, evaluates one call, and reports how that went.

Arguments: the submission's file, and a JSON file with the request that call.rs describes. The
expected value is never here: the judge compares outside the sandbox. Standard output carries what
the call printed, if that is asked for, then a zero byte, then the report that call.rs reads.
"""

from __future__ import annotations

import ast
import builtins
import collections
import collections.abc
import contextlib
import importlib.machinery
import importlib.util
import json
import os
import re
import sys
from types import CodeType, ModuleType
from typing import Any

import _judge_names
import _judge_stand_ins
import _judge_top_level
from _judge_input import Files

DRIVER_FOLDER = os.path.dirname(__file__)
# Two of one such class have an `==` of their own, so a value says which it is.
NAMED_CLASSES: list[type] = [collections.Counter, collections.OrderedDict]


def literal(value: Any) -> str:
    """Goes by the built-in types, so that no `__repr__` or `__eq__` of the submission has a say."""
    kind = type(value)
    if value is None or kind is bool:
        return repr(value)
    if issubclass(kind, int):
        # Python is slow to write very long numbers in decimal.
        return int.__repr__(value) if int.bit_length(value) < 10000 else hex(value)
    for plain in (str, float, complex, bytes):
        if issubclass(kind, plain):
            return plain.__repr__(value)
    if issubclass(kind, list):
        return "[" + ", ".join(map(literal, list.__iter__(value))) + "]"
    if issubclass(kind, tuple):
        items = list(map(literal, tuple.__iter__(value)))
        return "(" + ", ".join(items) + (",)" if len(items) == 1 else ")")
    if issubclass(kind, collections.abc.Mapping):
        base = collections.OrderedDict if issubclass(kind, collections.OrderedDict) else dict
        pairs = base.items(value) if issubclass(kind, dict) else value.items()
        text = "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in pairs) + "}"
        named = (f"{own.__name__}({text})" for own in NAMED_CLASSES if issubclass(kind, own))
        return next(named, text)
    if issubclass(kind, collections.abc.Set):
        items = sorted(map(literal, value), key=lambda x: x.encode("ascii", "backslashreplace"))
        return "{" + ", ".join(items) + "}" if items else "set()"
    if issubclass(kind, (collections.UserList, collections.UserString)):
        return literal(value.data)
    if issubclass(kind, (bytearray, memoryview)):
        return literal(bytes(value))
    if kind.__module__ == "numpy" and getattr(value, "shape", None) == ():
        return literal(value.item())
    if kind.__module__ in ("fractions", "decimal"):
        is_finite = kind.__module__ == "fractions" or value.is_finite()
        return literal(int(value) if is_finite and value == int(value) else float(value))
    dates = sys.modules.get("datetime")
    for name in ("datetime", "date", "time", "timedelta"):
        moment = getattr(dates, name, None)
        if isinstance(moment, type) and issubclass(kind, moment):
            if name == "datetime" and dates and value.utcoffset() is not None:
                value = value.astimezone(dates.timezone.utc)
            return repr(f"<{name} {moment.__str__(value)}>")  # type: ignore[call-arg]
    return f"<{kind.__name__} object>"


def split(call: ast.Module) -> tuple[CodeType, CodeType]:
    """Compiles the call's statements but the last, and its final expression."""
    result = ast.parse("None", mode="eval")
    last = call.body[-1] if call.body else None
    if isinstance(last, ast.Expr):
        call = ast.Module(call.body[:-1], [])
        result = ast.Expression(last.value)
    return (
        compile(call, "<call>", "exec", dont_inherit=True),
        compile(result, "<call>", "eval", dont_inherit=True),
    )


def show(error: BaseException) -> None:
    """Prints the traceback, less the frames of the judge and of the import machinery."""
    kept = []
    trace = error.__traceback__
    while trace:
        if not trace.tb_frame.f_code.co_filename.startswith((DRIVER_FOLDER, "<frozen")):
            kept.append(trace)
        trace = trace.tb_next
    for frame in reversed(kept):
        frame.tb_next, trace = trace, frame
    sys.__excepthook__(type(error), error.with_traceback(trace), trace)


def shapes(code: ast.AST, function: str) -> set[tuple[object, ...]]:
    """The number of arguments and the keywords of each call of this function or method."""
    calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
    return {
        (len(call.args), *sorted(str(keyword.arg) for keyword in call.keywords))
        for call in calls
        if function in (getattr(call.func, "id", None), getattr(call.func, "attr", None))
    }


def refuses_usual_arguments(error: BaseException, call: ast.Module, working: list[str]) -> bool:
    """Whether Python refused a number of arguments that the `working` code shows to be right."""
    name, _, complaint = str(error).partition("() ")
    if not complaint.startswith(("missing ", "takes ", "got ")):
        return False
    function = name.replace(".__init__", "").rpartition(".")[2]
    usual = set()
    for code in working:
        with contextlib.suppress(SyntaxError):
            usual |= shapes(ast.parse(code.strip()), function)
    own = shapes(call, function)
    return bool(own) and own <= usual


def places_of(error: BaseException) -> list[tuple[str, int]]:
    """The file and the line of each frame of its traceback, the outermost first."""
    places, trace = [], error.__traceback__
    while trace:
        places.append((trace.tb_frame.f_code.co_filename, trace.tb_lineno))
        trace = trace.tb_next
    return places


def line_of(error: BaseException, call: ast.Module) -> int | None:
    """The line of the statement that raised. A right program may raise early in an assignment."""
    line = next((line for file, line in places_of(error) if file == "<call>"), 0)
    started = [statement for statement in call.body if statement.lineno <= line]
    return started[-1].lineno if started and not isinstance(started[-1], ast.Assign) else None


def lacks_import(error: BaseException, imported: list[str]) -> str:
    """Says so if the case itself uses a name that only the reference happens to import."""
    is_own = any(file in ("<call>", "<setup>") for file, _ in places_of(error)[-1:])
    for name in imported if is_own and isinstance(error, NameError) else ():
        if f"name '{name}'" in str(error):
            return f"only the reference imports {name}; import it in `setup`"
    for name in ("np", "pd", "plt") if is_own and isinstance(error, NameError) else ():
        if f"name '{name}'" in str(error):
            return f"nothing imports {name}; import it in `setup`"
    return ""


def is_unusable(error: BaseException, call: ast.Module) -> bool:
    """Whether the call's own code failed because the submission has not done its part."""
    is_in_call = any(file == "<call>" for file, _ in places_of(error)[-1:])
    if not is_in_call or type(error) not in (TypeError, AttributeError):
        return False
    nodes = list(ast.walk(call))
    if str(error).startswith("'NoneType' object"):
        return not any(isinstance(node, ast.Constant) and node.value is None for node in nodes)
    # A case may try to call a value of its own, to see that this is refused.
    own = _judge_names.bound(call)
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    calls_value = any(isinstance(f, ast.Call) or getattr(f, "id", None) in own for f in functions)
    return str(error).endswith("object is not callable") and not calls_value


def names_of(error: BaseException, call: ast.Module, working: list[str]) -> str:
    """The exception's class and its bases. A slip counts as no more general exception."""
    # The function was not even entered: it is missing, or takes other arguments.
    is_in_call = any(file == "<call>" for file, _ in places_of(error)[-1:])
    if is_in_call and type(error) is TypeError and refuses_usual_arguments(error, call, working):
        return ""
    # The program has raised something that is no exception, such as a string.
    if type(error) is TypeError and "must derive from BaseException" in str(error):
        return ""
    is_slip = type(error) in (NameError, UnboundLocalError, NotImplementedError, RecursionError)
    # Only Python's own complaints about a name say this.
    if type(error) is NameError and not re.search("not defined|free variable", str(error)):
        is_slip = False
    # A class may be meant to refuse what the call does to it.
    refusals = ("no setter", "can't set", "item assignment", "abstract class", "no attribute '__")
    is_refusal = "NoneType" not in str(error) and any(sign in str(error) for sign in refusals)
    is_slip |= is_in_call and type(error) in (TypeError, AttributeError) and not is_refusal
    classes = (type(error),) if is_slip else type(error).__mro__
    aliases = ["IOError", "EnvironmentError"] if OSError in classes else []
    return " ".join([base.__name__ for base in classes] + aliases)


def plain_package_of(path: str) -> str:
    """The package that the module at `path` was found to be in, if importing that does nothing."""
    folder = os.path.dirname(path)
    above, package = os.path.split(folder)
    if sys.path[0] != above or package in sys.builtin_module_names:
        return ""
    with contextlib.suppress(OSError), open(f"{folder}/__init__.py", "rb") as file:
        return "" if b"import" in file.read() else package
    return ""


def import_with(loader: importlib.machinery.SourceFileLoader) -> ModuleType:
    spec = importlib.util.spec_from_file_location(loader.name, loader.path, loader=loader)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(loader.name, module)
    package = plain_package_of(loader.path)
    if package:
        # The package's other modules must get this very module, and not a second copy.
        sys.modules[f"{package}.{loader.name}"] = module
        module.__package__ = package
        setattr(importlib.import_module(package), loader.name, module)
    loader.exec_module(module)
    return module


def load(path: str, request: dict[str, Any], code: ast.Module, files: Files) -> ModuleType:
    folder, file_name = os.path.split(path)
    name = os.path.splitext(file_name)[0].strip("_").replace(".", "_")
    # The loader is named outright, since Python would choose none for an ending such as .PY.
    if request["strict"]:
        return import_with(importlib.machinery.SourceFileLoader(name, path))
    if _judge_top_level.NAME not in vars(builtins):
        tested = set(request["tested"])
        vars(builtins)[_judge_top_level.NAME] = _judge_top_level.TopLevel(folder, code, tested)
    top_level = vars(builtins)[_judge_top_level.NAME]
    module = import_with(top_level.loader(name, path))
    if top_level.has_changed_in_trial and not top_level.keeps_trials:
        files.put_back(keeps_new=False)
        top_level.start_again()
        module = import_with(top_level.loader(name, path))
    files.put_back(keeps_new=not top_level.has_called_tested)
    top_level.restore_builtins()
    top_level.restore_functions({name for _, name in _judge_names.called(code)})
    return module


def attempt(path: str, request: dict[str, Any], output: int, files: Files) -> dict[str, object]:
    """Returns the report on the call. `output` is the real standard output."""
    try:
        setup = ast.parse(request["setup"], "<setup>")
        call = ast.parse(request["call"].strip(), "<call>")
        compile(setup, "<setup>", "exec", dont_inherit=True)
        split(call)
    except SyntaxError as error:
        return {"ending": "invalid", "text": str(error)}

    forwarders = _judge_stand_ins.forward_stand_ins([setup, call], os.path.dirname(path))
    try:
        names = vars(load(path, request, ast.Module(setup.body + call.body, []), files))
    except BaseException as error:
        show(error)
        return {"ending": "nothing", "text": ""}
    own = _judge_names.defined_by(names, request["defines"])
    missing = _judge_names.missing(setup, call, own, request["defines"])
    calls_other = any(
        name in own and name not in vars(builtins) for _, name in _judge_names.called(call)
    )
    if request["has_reference"] or (calls_other and "JUDGE_PREFERS_BUILTINS" in os.environ):
        own -= vars(builtins).keys() - {*request["defines"], *request["redefined"]}
    _judge_names.restore_builtins([setup, call], names, own)
    replace_others = _judge_stand_ins.follow_stand_ins([setup, call], names, forwarders)
    _judge_names.keep_apart(setup, call, names, request)
    try:
        _judge_names.import_forgotten([setup, call], names)
        exec(compile(setup, "<setup>", "exec", dont_inherit=True), names)
        replace_others(False)
        if not request["has_reference"]:
            _judge_names.share_settings(setup, call, names)
    except BaseException as error:
        show(error)
        is_lacking = isinstance(error, ModuleNotFoundError)
        lack = str(error) if is_lacking else lacks_import(error, request["imported"])
        return {"ending": "invalid" if lack else "nothing", "text": lack}
    if missing:
        return {"ending": "missing", "text": missing}
    _judge_stand_ins.follow_in_steps(setup, call, replace_others)
    return evaluate(call, names, request, output)


def evaluate(
    call: ast.Module, names: dict[str, Any], request: dict[str, Any], output: int
) -> dict[str, object]:
    statements, result = split(call)
    _judge_top_level.send_output_to(output if request["prints"] else 2)
    try:
        exec(statements, names)
        value = eval(result, names)
    except BaseException as error:
        _judge_top_level.send_output_to(2)
        if isinstance(error, SystemExit) and not error.code and request["may_exit"]:
            return {"ending": "returned", "text": "None", "has_exited": True}
        show(error)
        lack = lacks_import(error, request["imported"])
        if lack:
            return {"ending": "invalid", "text": lack}
        if is_unusable(error, call):
            return {"ending": "unusable", "text": ""}
        text = names_of(error, call, request["working"])
        return {"ending": "raised", "text": text, "line": line_of(error, call)}
    _judge_top_level.send_output_to(2)
    try:
        text = literal(value)
    except RecursionError:
        text = "<a value that holds itself, or is nested too deeply>"
    return {"ending": "returned", "text": text}


def leave_no_trace() -> None:
    """Removes the driver's files, which a function that lists its folder must not find."""
    # Without this, `multiprocessing` would run the driver again in each process that it spawns.
    del sys.modules["__main__"].__file__
    with contextlib.suppress(OSError):
        for name in os.listdir(DRIVER_FOLDER):
            os.unlink(os.path.join(DRIVER_FOLDER, name))
        os.rmdir(DRIVER_FOLDER)


def is_in_package(path: str, code: str) -> bool:
    """Whether the module at `path`, or the case's `code`, imports a module through that folder."""
    folder = os.path.dirname(path)
    package = os.path.basename(folder)
    with open(path, encoding="latin-1") as file:
        code += "\n" + file.read()
    if f" {package}." not in code and f"from {package} " not in code:
        return False
    name = re.escape(package)
    imports = re.findall(rf"(?:(?:from|import) {name}\.|from {name} import )(\w+)", code)
    return any(os.path.exists(f"{folder}/{module}.py") for module in imports)


def walk(tree: ast.AST) -> list[ast.AST]:
    """Python's own imports `collections` at each call, which may by then be the submission's."""
    nodes = [tree]
    for node in nodes:
        nodes += ast.iter_child_nodes(node)
    return nodes


def read(path: str) -> str:
    with open(path, encoding="latin-1") as file:
        return file.read()


def forget_namesakes(path: str, code: str) -> None:
    """Lets the program import its own `ast.py`, though this driver has imported Python's."""
    folder, entry = os.path.split(path)
    names = os.listdir(folder)
    sources = [os.path.join(folder, name) for name in names if name.endswith(".py")]
    own = {os.path.splitext(name)[0] for name in names if name != entry}
    forgotten = set()
    for name in own & sys.modules.keys():
        origin = getattr(sys.modules[name].__spec__, "origin", "built-in")
        place = os.path.join(folder, name)
        is_module = place + ".py" in sources or os.path.exists(place + "/__init__.py")
        if origin in ("built-in", "frozen") or name.startswith(("_", "site")) or not is_module:
            continue
        texts = {own: read(own) for own in sources}
        defined = texts.pop(place + ".py", None)
        users = "\n".join(texts.values())
        # An old exercise of that name has nothing that the program asks for.
        wanted = re.findall(rf"(?:from {name} import \(?|\b{name}\.)(\w*)", users)
        is_imported = re.search(rf"(?:from|import) (?:\w+, *)*{name}\b", users)
        if is_imported and (defined is None or all(own in defined for own in wanted[:1])):
            forgotten.add(name)
    if not forgotten:
        return
    # The case's `code` needs these as they are with Python's own modules.
    loaded = set(sys.modules)
    for tool in "unittest.mock", "inspect", "doctest":
        if tool.rpartition(".")[2] in code:
            __import__(tool)
    for name in forgotten | (own & sys.modules.keys() - loaded):
        del sys.modules[name]
    vars(ast)["walk"] = walk


def main() -> int:
    path, request_path, *arguments = sys.argv[1:]
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    leave_no_trace()
    if not request["has_reference"] or request["has_value_checker"]:
        NAMED_CLASSES.clear()
    code = request["setup"] + "\n" + request["call"]
    is_packaged = is_in_package(path, code)
    if not is_packaged:
        forget_namesakes(path, code)
    sys.argv, sys.path[0] = [path, *arguments], os.path.dirname(path)
    # A package may have a module of its own name, or of a standard one.
    if is_packaged:
        sys.path.append(sys.path[0])
        sys.path[0] = os.path.dirname(sys.path[0])
    # The driver's own frames must not count against a recursive function.
    sys.setrecursionlimit(sys.getrecursionlimit() + 4)
    places = () if request["strict"] else (os.getcwd(), os.path.dirname(path))
    files = Files([os.path.join(place, name) for place in places for name in request["files"]])
    with os.fdopen(os.dup(1), "w", encoding="ascii") as answer:
        os.dup2(2, 1)
        report = attempt(path, request, answer.fileno(), files)
        top_level = vars(builtins).get(_judge_top_level.NAME)
        is_too_deep = report["ending"] == "raised" and "RecursionError" in str(report["text"])
        # The trial that was skipped may have been filling a memo.
        if is_too_deep and top_level is not None and top_level.skips_trials:
            top_level.start_patiently()
            report = attempt(path, request, answer.fileno(), files)
        files.remove_untouched()
        report["top_level_stopped"] = top_level is not None and top_level.has_stopped
        report["trials_skipped"] = top_level is not None and top_level.skips_trials
        answer.write("\0" + json.dumps(report))
    return 0 if report["ending"] == "returned" else 1


if __name__ == "__main__":
    sys.exit(main())
