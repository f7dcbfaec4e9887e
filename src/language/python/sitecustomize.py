"""Keeps a submission from ending, skipping or adding to the tests of the script that imports it.

Python loads this file by itself. JUDGE_SUPPLIED lists the problem's own files, one on each line.
An exit during an import always fails. With JUDGE_FORBIDS_EXIT, so does one from a function.
"""

from __future__ import annotations

import builtins
import importlib.machinery
import os
import sys
from collections.abc import Callable
from types import FrameType, ModuleType

SUPPLIED = os.environ.get("JUDGE_SUPPLIED", "").splitlines()
FOLDERS = (os.environ.get("JUDGE_PROGRAM") or os.getcwd(), os.getcwd())
FORBIDS_EXIT = "JUDGE_FORBIDS_EXIT" in os.environ
EXECUTE = importlib.machinery.SourceFileLoader.exec_module
END_AT_ONCE: Callable[..., object] = os._exit
PROCESS = os.getpid()
TEST_NAMES = ("test", "setup_", "teardown_", "setupmodule", "teardownmodule")
ENDED_EARLY = "the submission ended the program before the tests had finished"


def path_in_folder(path: str) -> str | None:
    """The path as the problem and the submission spell it, if it is one of their files."""
    relative = (os.path.relpath(path, folder) for folder in FOLDERS if path.endswith(".py"))
    return next((own for own in relative if not own.startswith(("..", ".judge/"))), None)


def is_of_submission(path: str) -> bool:
    return path_in_folder(path) not in (None, *SUPPLIED)


def is_testing() -> bool:
    """Whether the program that was started is the problem's own script, or unittest."""
    if sys.argv[0] in ("-c", "-", ""):
        return True
    path = getattr(sys.modules["__main__"], "__file__", None) or ""
    return path_in_folder(path) in SUPPLIED or path.endswith("/unittest/__main__.py")


def is_early(code: object) -> bool:
    """Whether an exit with this code, from here, is the submission's and would pass the tests."""
    frame: FrameType | None = sys._getframe()
    while frame and not is_of_submission(frame.f_code.co_filename):
        frame = frame.f_back
    if code or frame is None or os.getpid() != PROCESS:
        return False
    return (is_testing() or "PYTEST_CURRENT_TEST" in os.environ) and not is_last_step(frame)


def is_last_step(frame: FrameType) -> bool:
    """Whether the script's last step is a call of this code that checks nothing."""
    while frame.f_back and is_of_submission(frame.f_code.co_filename):
        frame = frame.f_back
    if path_in_folder(frame.f_code.co_filename) not in SUPPLIED:
        return False
    with open(frame.f_code.co_filename, "rb") as script:
        call, *rest = (line.strip() for line in script.readlines()[frame.f_lineno - 1 :])
    only_starts = all(line in (b"", b"main()") or line.startswith(b"if __name__") for line in rest)
    is_plain = call.endswith(b"()") and call[:-2].replace(b".", b"_").decode().isidentifier()
    return only_starts and is_plain


class GuardedExit(SystemExit):
    """An exit that tests may catch as it is, and that fails if it ends the program early."""

    def __init__(self, *details: object) -> None:
        super().__init__(*details)
        self.given = details[0] if details else None
        self.is_early = is_early(self.given)

    @property
    def code(self) -> object:  # type: ignore[override]
        # Only the interpreter itself asks with no code running.
        is_ending = sys._getframe().f_back is None
        return ENDED_EARLY if self.is_early and is_ending else self.given


def guarded(leave: Callable[..., object]) -> Callable[..., object]:
    def guarded_exit(*details: object) -> object:
        if not is_early(details[0] if details else None):
            return leave(*details)
        if leave is END_AT_ONCE:
            return leave(1)
        raise GuardedExit(*details)

    return guarded_exit


def refusing(make: Callable[..., None]) -> Callable[..., None]:
    """Wraps the constructor of an exception by which a test runner skips a test."""

    def make_or_refuse(*details: object, **options: object) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__", "").startswith(("_pytest.", "unittest.")):
            frame = frame.f_back
        path = frame.f_code.co_filename if frame else ""
        if is_of_submission(path) and "test" not in os.path.basename(path):
            raise AssertionError(f"{path_in_folder(path)} may not skip the tests") from None
        make(*details, **options)

    return make_or_refuse


def forbid_skips(source: bytes) -> None:
    kinds = [__import__("unittest").SkipTest] if b"SkipTest" in source else []
    outcomes = sys.modules.get("_pytest.outcomes")
    if outcomes and b"pytest" in source:
        kinds += [outcomes.Skipped, outcomes.XFailed, outcomes.Exit]
    for kind in kinds:
        if not hasattr(kind, "refuses_skips"):
            kind.__init__, kind.refuses_skips = refusing(kind.__init__), True


def supplied_code() -> str:
    places = [os.path.join(folder, path) for folder in FOLDERS for path in SUPPLIED]
    code = ""
    for place in filter(os.path.isfile, places):
        with open(place, encoding="utf-8", errors="replace") as script:
            code += script.read() + "\n"
    return code


def own_tests(names: dict[str, object]) -> set[str]:
    """A test runner would take these for the problem's."""
    own = {name for name in names if name.lower().startswith(TEST_NAMES) and callable(names[name])}
    runner = sys.modules.get("unittest")
    classes = {name: value for name, value in names.items() if runner and isinstance(value, type)}
    return own | {name for name in classes if runner and issubclass(classes[name], runner.TestCase)}


def standard_imports(code: str) -> set[str]:
    """The names that `code` takes from the standard library or from pytest."""
    names = set()
    for words in (line.replace(",", " ").split() for line in code.splitlines()):
        if words[:1] in (["import"], ["from"]) and len(words) > 1:
            known = ("pytest", *getattr(sys, "stdlib_module_names", ()))
            is_standard = words[1].partition(".")[0] in known
            names |= set(words[1 if words[0] == "import" else 3 :] if is_standard else ())
    return names


def gives_way(name: str, value: object, code: str, source: bytes) -> bool:
    """Whether the script `code` means its own import or a built-in by `name`, and not `value`."""
    find, answers = __import__("re").findall, os.environ.get("JUDGE_ANSWER_NAMES")
    if answers is not None and name not in answers.split():
        return True
    is_built_in = name in vars(builtins)
    if is_built_in and f"def {name}(".encode() in source:
        return False
    if is_built_in and isinstance(value, type(len)) and f" {name}\n".encode() not in source:
        return answers is None
    is_called = bool(find(rf"(?<![\w.]){name}\(", code))
    members = find(rf"(?<![\w.]){name}\.(\w+)" + (r"\(" if is_built_in else ""), code)
    module = sys.modules.get(name)
    if module and members and not is_called and all(hasattr(module, own) for own in members):
        return True
    return is_called and not callable(value) or not all(hasattr(value, own) for own in members)


def limit_star_import(module: ModuleType, source: bytes) -> None:
    """After `from lab import *`, a script keeps its own imports and Python's built-ins."""
    names, code = vars(module), supplied_code()
    if "import *" not in code or "test" in module.__name__:
        return
    hidden = own_tests(names) - set(__import__("re").findall(r"\w+", code))
    shared = names.keys() & (standard_imports(code) | vars(builtins).keys())
    shared = {name for name in shared if not name.startswith("__")}
    hidden |= {name for name in shared if gives_way(name, names[name], code, source)}
    if hidden:
        offered = names.get("__all__", [name for name in names if not name.startswith("_")])
        names["__all__"] = [name for name in offered if name not in hidden]


def execute(self: importlib.machinery.SourceFileLoader, module: ModuleType) -> None:
    source = self.get_data(self.path) if is_of_submission(self.path) else None
    if source is not None:
        forbid_skips(source)
        # A module that also catches the exception needs the real class.
        if FORBIDS_EXIT and 0 < source.count(b"raise SystemExit") == source.count(b"SystemExit"):
            vars(module)["SystemExit"] = GuardedExit
    try:
        EXECUTE(self, module)
    except SystemExit as ending:
        if ending.code or source is None or not is_testing():
            raise
        path = path_in_folder(self.path)
        raise SystemExit(f"{path} ended the program while the tests were importing it") from None
    if source is not None:
        limit_star_import(module, source)


importlib.machinery.SourceFileLoader.exec_module = execute  # type: ignore[method-assign,assignment]
if FORBIDS_EXIT:
    for owner, name in (sys, "exit"), (builtins, "exit"), (builtins, "quit"), (os, "_exit"):
        setattr(owner, name, guarded(getattr(owner, name)))
