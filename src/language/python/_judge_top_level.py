"""Imports a file that goes on, after its functions, to run as a program.

On its author's machine that code has a keyboard, arguments and files, and here it has none. Where
it stops for that reason, the import goes on. Any other exception is the program's own mistake.
"""

from __future__ import annotations

import ast
import importlib.machinery
import io
import os
import sys
from types import CodeType, ModuleType, TracebackType
from typing import Any

# The changed code finds the `TopLevel` under this built-in name.
NAME = "__judge_top_level__"

# A menu that asks again after each error is stopped when it has found no input this many times.
MOST_EMPTY_READS = 20


class NoInput(BaseException):
    """Ends a loop that would ask for input for ever."""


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


class Input(io.RawIOBase):
    """Standard input, which notes that it is read, and can be read again."""

    name = "<stdin>"

    def __init__(self) -> None:
        self.kept: io.BytesIO | None = None
        self.is_importing = False
        self.empty_reads = 0

    def content(self) -> io.BytesIO:
        if self.kept is None:
            with open(0, "rb", closefd=False) as real:
                self.kept = io.BytesIO(real.read())
        return self.kept

    def readinto(self, buffer: Any) -> int:
        count = self.content().readinto(buffer)
        self.empty_reads += self.is_importing and count == 0
        self.stop_loop()
        return count

    def stop_loop(self) -> None:
        if self.empty_reads > MOST_EMPTY_READS:
            raise NoInput

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0 if self.kept is None else self.kept.seek(offset, whence)

    def fileno(self) -> int:
        return 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class TopLevel:
    """Is entered around each top-level statement of the modules in the submission's folder."""

    def __init__(self, folder: str, forgives: bool) -> None:
        self.forgives = forgives
        self.has_stopped = False
        self.has_definitions = False
        self.uses_arguments = False
        # This says whether the input was read before a definition, which may then rely on that.
        self.keeps_position = False
        self.statements: list[str] = []
        self.input = Input()
        if forgives:
            stream = io.BufferedReader(self.input)
            vars(sys)["__stdin__"] = sys.stdin = io.TextIOWrapper(
                stream, "utf-8", "surrogateescape", "\n"
            )
            self.stdin = sys.stdin
            machinery = importlib.machinery
            sys.path_importer_cache[folder] = machinery.FileFinder(
                folder,
                (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
                (self.loader, machinery.SOURCE_SUFFIXES),  # type: ignore[arg-type]
                (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
            )

    def loader(self, name: str, path: str) -> importlib.machinery.SourceFileLoader:
        if not self.forgives:
            return importlib.machinery.SourceFileLoader(name, path)
        return Loader(name, path, self)

    def __call__(self, statement: str) -> TopLevel:
        """`statement` is the name of the statement's class in `ast`."""
        self.statements.append(statement)
        self.has_definitions |= statement not in ("Import", "Expr", "Raise")
        if statement in ("FunctionDef", "ClassDef") and self.input.kept is not None:
            self.keeps_position = True
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        statement = self.statements.pop()
        self.input.empty_reads = 0
        if error is None or not self.is_caused_by_machine(error):
            return False
        is_end = isinstance(error, SystemExit) and statement in ("Expr", "Raise")
        if is_end and not self.has_definitions:
            return False
        self.has_stopped = True
        if is_end:
            raise Finished
        return True

    def is_caused_by_machine(self, error: BaseException) -> bool:
        if isinstance(error, (SyntaxError, MemoryError)):
            return False
        if isinstance(error, ImportError):
            # Windows has modules that Linux lacks, and a server has no tkinter.
            module = (error.name or "").partition(".")[0]
            is_standard = module in getattr(sys, "stdlib_module_names", ("tkinter", "_tkinter"))
            return is_standard and module not in sys.modules
        return (
            isinstance(error, (NoInput, EOFError, SystemExit, FileNotFoundError))
            or type(error).__name__ == "TclError"
            or (self.uses_arguments and isinstance(error, (IndexError, ValueError)))
            # What follows was written for other input, or needs a value that was never set.
            or self.input.kept is not None
            or (self.has_stopped and isinstance(error, NameError))
        )

    def rewind_input(self) -> None:
        """Gives the call the input that a test at the end of the file has used up."""
        if self.input.kept is not None and not self.keeps_position and not self.stdin.closed:
            self.stdin.seek(0)


class Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, top_level: TopLevel) -> None:
        super().__init__(name, path)
        self.top_level = top_level

    def get_code(self, name: str) -> CodeType:
        source = self.get_data(self.path)
        self.top_level.uses_arguments |= b"argv" in source
        tree = ast.parse(source, self.path)
        for node in ast.walk(tree) if b"except" in source else ():
            if isinstance(node, ast.ExceptHandler) and catches_everything(node):
                node.body.insert(0, parse_at(f"{NAME}.input.stop_loop()", node))
        has_docstring = ast.get_docstring(tree, clean=False) is not None
        tree.body[has_docstring:] = map(guarded, tree.body[has_docstring:])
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
                top_level.rewind_input()
                top_level.keeps_position = True


def catches_everything(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or getattr(handler.type, "id", "") == "BaseException"


def parse_at(source: str, place: ast.AST) -> ast.stmt:
    """Parses one statement, which tracebacks will show as being at `place`."""
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def guarded(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    guard = parse_at(f"with {NAME}({type(statement).__name__!r}): pass", statement)
    assert isinstance(guard, ast.With)
    guard.body = [statement]
    return guard
