"""Imports a file that goes on, after its functions, to run as a program.

On its author's machine that code has a keyboard, arguments and files, and here it has none. Where
it stops for that reason, the import goes on. Any other exception is the program's own mistake.
"""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import os
import sys
from types import CodeType, ModuleType, TracebackType
from typing import Any

import _judge_trials
from _judge_input import Input, NoInput
from _judge_names import bound, called, is_from_python, mentioned, needed_statements

# The changed code finds the `TopLevel` under this built-in name.
NAME = "__judge_top_level__"

# A program with one of these in its source depends on its arguments, or on the files around it.
SIGNS_OF_LOOKING_AROUND = (b"argv", b"exists(", b"isfile(", b"is_file(", b"glob(", b"listdir(")

# `trial_code/mod.rs` ends a file with this, in a reading that skips the trials which show nothing.
TRIES_OUT_SILENTLY = b"# The lines above try out the functions.\n"

# The lines that try out a module may use this many seconds of a case's time.
TRIAL_TIME = 0.1


class Finished(BaseException):
    """Ends an import where the program ends itself."""


def send_output_to(descriptor: int) -> None:
    """Redirects standard output, whichever way the program writes to it."""
    for stream in (sys.stdout, sys.__stdout__):
        try:
            if stream is not None:
                stream.flush()
        except (AttributeError, ValueError, OSError):
            # The program has closed it, or put something else in its place.
            pass
    os.dup2(descriptor, 1)


def is_from_function(error: BaseException, trace: TracebackType | None) -> bool:
    """Whether a top-level statement got `error` from one of its module's own functions."""
    inner = trace.tb_next if trace and isinstance(error, Exception) else None
    while trace and inner:
        frame = inner.tb_frame
        if frame.f_globals is trace.tb_frame.f_globals and frame.f_code.co_name[0] != "<":
            return not isinstance(error, (NameError, AssertionError))
        inner = inner.tb_next
    return False


def looks_into_main(error: BaseException) -> bool:
    """Whether `timeit` or a profiler has looked for the functions in `__main__`."""
    trace, modules = error.__traceback__, set()
    while trace:
        modules.add(trace.tb_frame.f_globals.get("__name__"))
        trace = trace.tb_next
    if isinstance(error, ImportError):
        return error.name == "__main__"
    return isinstance(error, NameError) and bool(modules & {"cProfile", "profile"})


class TopLevel:
    """Is entered around each top-level statement of the modules in the submission's folder."""

    def __init__(self, folder: str, case: ast.Module, tested: set[str]) -> None:
        """`tested` are the functions that cases call."""
        self.folder, self.case, self.tested = folder, case, tested
        self.needed = mentioned(case)
        self.skips_trials = False
        self.has_changed_in_trial = False
        self.trial_time = TRIAL_TIME
        self.keeps_trials = False
        self.has_called_tested = False
        self.states: list[dict[tuple[str, str], object]] = []
        self.listing: set[str] = set()
        self.has_plain_trial = False
        self.made_in_trial: set[str] = set()
        self.has_stopped = False
        self.has_definitions = False
        self.has_caught_lack = False
        self.looks_around = False
        self.variables: set[str] = set()
        self.functions: list[tuple[dict[str, Any], str, object]] = []
        self.hidden_builtins: list[tuple[str, set[str]]] = []
        # This says whether input was read into a variable that the call relies on.
        self.keeps_position = False
        self.statements: list[tuple[str, bool, bool, int]] = []
        self.input = Input()
        machinery = importlib.machinery
        sys.path_importer_cache[folder] = machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (self.loader, machinery.SOURCE_SUFFIXES),  # type: ignore[arg-type]
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def loader(self, name: str, path: str) -> Loader:
        return Loader(name, path, self)

    def __call__(self, statement: str, is_needed: bool, is_trial: bool) -> TopLevel:
        """`statement` is the name of the statement's class in `ast`."""
        self.statements.append((statement, is_needed, is_trial, self.input.position()))
        self.has_definitions |= statement not in ("Import", "Expr", "Raise")
        return self

    def __enter__(self) -> None:
        if self.statements[-1][2]:
            self.listing = set(os.listdir())
            self.time_trial(self.trial_time)

    def time_trial(self, seconds: float) -> float:
        """Stops the trials after that much CPU time, or never for 0. Returns what was left."""
        import signal

        def stop(*_: object) -> None:
            self.has_changed_in_trial = True
            raise Finished

        signal.signal(signal.SIGVTALRM, stop)
        return signal.setitimer(signal.ITIMER_VIRTUAL, seconds, TRIAL_TIME)[0]

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        statement, is_needed, is_trial, position = self.statements.pop()
        if is_trial:
            self.trial_time = min(self.time_trial(0), self.trial_time) or TRIAL_TIME
        if is_trial and statement == "Expr":
            self.made_in_trial |= set(map(os.path.abspath, set(os.listdir()) - self.listing))
        self.keeps_position |= is_needed and error is None and position != self.input.position()
        self.input.empty_reads = 0
        if error is None:
            return False
        if not self.is_caused_by_machine(error):
            # A trial may show that a function raises. The cases tell whether it should.
            if is_trial and is_from_function(error, trace):
                self.has_changed_in_trial = True
                raise Finished
            return False
        is_end = isinstance(error, SystemExit) and statement in ("Expr", "Raise")
        if is_end and not self.has_definitions:
            return False
        self.has_stopped = True
        if is_end:
            raise Finished
        return True

    def defined(self, name: str) -> None:
        """Follows each definition of a function or a class."""
        names = sys._getframe(1).f_globals
        self.functions.append((names, name, names[name]))

    def restore_functions(self, called: set[str]) -> None:
        """Undoes a test that replaces a function, as `area = area(2, 3)` or a late import does."""
        for names, name, function in reversed(self.functions):
            now = names.get(name)
            if name in called and (not callable(now) or is_from_python(now)):
                names[name] = function

    def restore_builtins(self) -> None:
        """Undoes a test such as `sum = total([1, 2])`, after which `total` cannot call `sum`."""
        for module, hidden in self.hidden_builtins:
            names = vars(sys.modules[module]) if module in sys.modules else {}
            for name in hidden & names.keys():
                if not callable(names[name]):
                    del names[name]

    def note_state(self, is_after: bool) -> None:
        """Comes before and after the lines that try out a module."""
        names = _judge_trials.modules_in(self.folder)
        now = _judge_trials.state([sys.modules[name] for name in names])
        if not is_after:
            self.states.append(now)
            return
        # A module that makes a file in its menu may be setting that up.
        if self.has_stopped or not self.has_plain_trial:
            self.made_in_trial.clear()
        self.has_changed_in_trial |= bool(self.made_in_trial)
        changed = {key[1] for key, before in self.states.pop().items() if now.get(key) != before}
        self.has_changed_in_trial |= bool(changed & self.needed)

    def start_again(self) -> None:
        """Prepares for a second import, without the lines that try out a module."""
        for name in _judge_trials.modules_in(self.folder):
            del sys.modules[name]
        for path in filter(os.path.isfile, self.made_in_trial):
            os.unlink(path)
        self.skips_trials, self.keeps_position = True, False
        self.has_called_tested = False
        self.input.rewind()

    def start_patiently(self) -> None:
        """Prepares for an import that keeps the lines which try out a module, however slow."""
        self.start_again()
        self.skips_trials, self.keeps_trials, self.trial_time = False, True, 3600

    def caught(self) -> None:
        """Starts each of the program's own `except` blocks."""
        if self.input.is_importing:
            self.has_caught_lack |= isinstance(sys.exc_info()[1], OSError)
            self.input.stop_loop()

    def is_caused_by_machine(self, error: BaseException) -> bool:
        if isinstance(error, (SyntaxError, MemoryError)):
            return False
        if looks_into_main(error):
            return True
        if isinstance(error, ImportError):
            # Windows has modules that Linux lacks, and a server has no tkinter.
            module = (error.name or "").partition(".")[0]
            is_standard = module in getattr(sys, "stdlib_module_names", ("tkinter", "_tkinter"))
            return is_standard and module not in sys.modules
        lacks_data = isinstance(
            error, (LookupError, ValueError, ZeroDivisionError, TypeError, AssertionError)
        )
        is_unset = isinstance(error, NameError) and any(
            f"'{name}' is not defined" in str(error) for name in self.variables
        )
        has_lacked = self.has_stopped or self.has_caught_lack
        return (
            isinstance(error, (NoInput, EOFError, SystemExit, OSError))
            or type(error).__name__ == "TclError"
            # What follows was written for other data, or needs a value that was never set.
            or self.input.kept is not None
            or (lacks_data and (self.looks_around or has_lacked))
            or is_unset
            or (has_lacked and isinstance(error, NameError))
        )


class Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, top_level: TopLevel) -> None:
        super().__init__(name, path)
        self.top_level = top_level

    def get_code(self, name: str) -> CodeType:
        source, top_level = self.get_data(self.path), self.top_level
        if b"open(0" in source or b"/dev/stdin" in source:
            top_level.input.refill_descriptor()
        tree = ast.parse(source, self.path)
        if any(sign in source for sign in SIGNS_OF_LOOKING_AROUND):
            top_level.looks_around = True
            top_level.variables |= bound(tree)
        start = int(ast.get_docstring(tree, clean=False) is not None)
        is_silent = source.endswith(TRIES_OUT_SILENTLY)
        trials = _judge_trials.trials(tree.body, top_level.case, top_level.tested, is_silent)
        hidden = _judge_trials.hidden_builtins(tree.body, top_level.case)
        top_level.hidden_builtins.append((name, hidden))
        top_level.skips_trials |= any("sleep" in mentioned(own) for own in trials)
        plain = [mentioned(own) for own in trials if isinstance(own, ast.Expr)]
        top_level.has_plain_trial |= any(names & top_level.tested for names in plain)
        if top_level.skips_trials:
            tree.body = [own for own in tree.body if own not in trials]
        top_level.has_called_tested |= _judge_trials.calls_any(tree.body, top_level.tested)
        reads_input = b"input" in source or b"stdin" in source or b"import" in source
        needed = needed_statements(tree.body, top_level.needed) if reads_input or trials else []
        for node in ast.walk(tree) if b"except" in source else ():
            if isinstance(node, ast.ExceptHandler):
                node.body.insert(0, parse_at(f"{NAME}.caught()", node))
        first_trials = _judge_trials.first_after_definitions(tree.body, trials)
        tree.body[start:] = [
            guarded(own, own in needed, own in trials) for own in tree.body[start:]
        ]
        for index in reversed(first_trials):
            tree.body[index:] = watched(tree.body[index:])
        return compile(tree, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        top_level, output = self.top_level, os.dup(1)
        is_outermost, top_level.input.is_importing = not top_level.input.is_importing, True
        send_output_to(2)
        try:
            super().exec_module(module)
        except Finished:
            pass
        finally:
            send_output_to(output)
            os.close(output)
            if is_outermost:
                top_level.input.is_importing = False
                if not top_level.keeps_position:
                    top_level.input.rewind()
                top_level.keeps_position = True


def parse_at(source: str, place: ast.AST) -> ast.stmt:
    """Parses one statement, which tracebacks will show as being at `place`."""
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def watched(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Notes the state of the variables before `statements`, and after them however they end."""
    attempt = parse_at(f"try: pass\nfinally: {NAME}.note_state(True)", statements[0])
    assert isinstance(attempt, ast.Try)
    attempt.body = statements
    return [parse_at(f"{NAME}.note_state(False)", statements[0]), attempt]


def guarded(statement: ast.stmt, is_needed: bool, is_trial: bool) -> ast.stmt:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    facts = type(statement).__name__, is_needed, is_trial
    guard = parse_at(f"with {NAME}{facts!r}: pass", statement)
    assert isinstance(guard, ast.With)
    guard.body = [statement]
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        guard.body.append(parse_at(f"{NAME}.defined({statement.name!r})", statement))
    elif "__name__" not in mentioned(statement) and definitions_in(statement):
        both = parse_at("if True: pass", statement)
        assert isinstance(both, ast.If)
        both.body = [guard, *(if_passed_over(*own) for own in definitions_in(statement))]
        return both
    return guard


def definitions_in(block: ast.stmt) -> list[tuple[str, ast.stmt]]:
    """The functions, classes, imports and constants of which the branches of `block` have one form."""
    found: list[tuple[str, ast.stmt]] = []
    pending: list[ast.AST] = [block]
    while pending:
        for node in ast.iter_child_nodes(pending.pop()):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                found.append((node.name, node))
            elif isinstance(node, (ast.Import, ast.ImportFrom)) and is_always_reached(node, block):
                names = [(own.asname or own.name).partition(".")[0] for own in node.names]
                # Such an import would replace what the functions have used until then.
                if not any(name == "*" or name in vars(builtins) for name in names):
                    found.extend((name, node) for name in names)
            elif isinstance(node, ast.Assign) and not any(
                isinstance(part, (ast.Call, ast.Name)) for part in ast.walk(node.value)
            ):
                found.extend((name, node) for name in bound(node) if name.isupper())
            elif isinstance(node, (ast.If, ast.Try, ast.With, ast.While, ast.For)):
                pending.append(node)
    names = [name for name, _ in found]
    return [own for own in found if names.count(own[0]) == 1]


def is_always_reached(statement: ast.stmt, block: ast.stmt) -> bool:
    """Whether `block` comes to `statement` on any input, and calls no function of its own first."""
    branches = [node for node in ast.walk(block) if isinstance(node, (ast.If, ast.ExceptHandler))]
    calls = [name for call, name in called(block) if call.lineno < statement.lineno]
    is_optional = any(statement in ast.walk(branch) for branch in branches)
    return not is_optional and all(name in vars(builtins) for name in calls)


def if_passed_over(name: str, definition: ast.stmt) -> ast.stmt:
    """Makes a definition whose block may have stopped before it, for want of input."""
    fallback = parse_at(f"if {NAME}.has_stopped and {name!r} not in globals(): pass", definition)
    assert isinstance(fallback, ast.If)
    # It may need a value that was to be read, or a module that its block does without.
    attempt = parse_at("try: pass\nexcept (NameError, ImportError): pass", definition)
    assert isinstance(attempt, ast.Try)
    attempt.body, fallback.body = [definition], [attempt]
    return fallback
