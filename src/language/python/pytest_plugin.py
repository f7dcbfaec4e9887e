"""A pytest plugin that notes each test as it begins and ends, so that the judge knows which one hung
or exited, and can start pytest again after it. `pytest.rs` describes the request and the events."""

from __future__ import annotations

import json
import os
import re
import resource
import sys
import time
from collections import Counter
from collections.abc import Generator
from fnmatch import fnmatchcase
from types import SimpleNamespace
from typing import Any

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
WORK = os.path.dirname(os.path.dirname(HERE))
# Tools that fake the clock or the file system replace these in every module that has them.
REAL = SimpleNamespace(clock=time.monotonic, write=os.write, statvfs=os.fstatvfs, dumps=json.dumps)
# Without this filter, a test's assertion that fails in another thread is only a warning.
FAILS_IN_THREAD = (
    r'error:(?s).*test[^/"]*\.py", line \d+, in \S+\n[^\n]*assert[^\n]*\n[ ^~\n]*AssertionError'
    ":pytest.PytestUnhandledThreadExceptionWarning"
)


def name_of(nodeid: str, prefix: str | None) -> str:
    """The name that pytest's JUnit report gives a node."""
    address, bracket, parameters = nodeid.partition("[")
    path, *names = address.split("::")
    module = (path[:-3] if path.endswith(".py") else path).replace("/", ".")
    *around, last = [module, *names]
    classname = ".".join([prefix, *around] if prefix else around)
    return (f"{classname}.{last}" if classname else last) + bracket + parameters


def message_of(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    text = str(report.longrepr if crash is None else crash.message)
    text = text.replace(WORK + "/", "")
    if report.when == "collect":
        last = text.strip().rpartition("\n")[2]
        text = last[1:] if last.startswith("E ") else last
    elif report.when != "call":
        text = f'failed on {report.when} with "{text[:1000]}"'
    return text.strip()[:1100].encode(errors="backslashreplace").decode()


def names_in(file: Any) -> list[str]:
    """The functions and classes in a file of tests."""
    try:
        with open(getattr(file, "path", None) or file.fspath, encoding="latin-1") as source:
            return re.findall(r"(?m)^\s*(?:async )?(?:def|class) (\w+)", source.read())
    except OSError:
        return []


class Follower:
    def __init__(self, request: dict[str, Any], report: str, prefix: str | None) -> None:
        self.report = report
        self.prefix = prefix
        self.given = set(request["given"])
        self.tests: list[str] = request["tests"]
        self.held_back = set(request["held_back"])
        own = [step for step in request["done"] if step["report"] == report]
        self.done = {(step["name"], step["copy"]) for step in own}
        self.broken = {step["path"] for step in own if step["copy"] is None}
        self.earlier = [step["name"] for step in request["collected"] if step["report"] == report]
        self.steps: dict[int, dict[str, Any]] = {}
        self.reports: list[Any] = []
        self.kept_open: list[Any] = []
        self.pid = os.getpid()
        self.started = REAL.clock()
        self.progress = os.open(os.path.join(WORK, request["progress"]), os.O_WRONLY | os.O_APPEND)

    def step(self, node: Any, copy: int | None) -> dict[str, Any]:
        path = os.path.relpath(str(getattr(node, "path", None) or node.fspath), WORK)
        name = name_of(node.nodeid, self.prefix)
        return {"report": self.report, "path": path, "name": name, "copy": copy}

    def note(self, event: str, **fields: Any) -> None:
        # A child that the program forked has come back into pytest, and would run the tests twice.
        if os.getpid() != self.pid:
            os._exit(0)
        own, children = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
        cpu = own.ru_utime + own.ru_stime + children.ru_utime + children.ru_stime
        memory = max(own.ru_maxrss, children.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)
        wall = REAL.clock() - self.started
        used = {"cpu_ms": int(cpu * 1000), "wall_ms": int(wall * 1000), "memory": memory}
        line = (REAL.dumps({"event": event, "used": used, **fields}) + "\n").encode()
        try:
            # On a full disk the next tests would fail too, so the run ends with the one at fault.
            disk = REAL.statvfs(self.progress)
            if disk.f_blocks > disk.f_bavail == 0 or REAL.write(self.progress, line) < len(line):
                os._exit(1)
        except OSError:
            os._exit(1)

    def end(self, reports: list[Any], has_run: bool, file: Any = None) -> None:
        failed = [report for report in reports if report.failed]
        if failed:
            defines = names_in(file) if file else []
            self.note("ended", result="failed", message=message_of(failed[0]), defines=defines)
        else:
            self.note("ended", result="passed" if has_run else "skipped", message="")

    def keep_streams_open(self) -> None:
        """All tests share pytest's captured streams, so closing one would fail every later test."""
        for text in sys.stdout, sys.stderr:
            for stream in text, getattr(text, "buffer", None):
                if "close" not in getattr(stream, "__dict__", ["close"]):
                    stream.__dict__["close"] = lambda: None
                    self.kept_open.append(stream)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        self.keep_streams_open()

    def is_wanted(self, file: Any) -> bool:
        step = self.step(file, None)
        name = step["name"]
        if step["path"] in self.broken:
            return False
        if not self.tests or not name or step["path"] in self.given:
            return True
        return any(test == name or test.startswith(name + ".") for test in self.tests)

    def pytest_sessionstart(self, session: Any) -> None:
        """A test that is named on the command line, in a file that is left out, is a usage error."""

        def can_be_found(argument: str) -> bool:
            path, separator, _ = argument.partition("::")
            return not separator or os.path.relpath(path or ".", WORK) not in self.broken

        session.config.args = [*filter(can_be_found, session.config.args)]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        if not isinstance(collector, pytest.File) or isinstance(collector, pytest.Package):
            yield
        elif self.is_wanted(collector):
            self.note("began", step=self.step(collector, None))
            outcome = yield
            if outcome.excinfo is None:
                report = outcome.get_result()
                self.end([report], report.passed, collector)
        else:
            collector.__dict__["collect"] = list
            yield

    def restore_ids(self, items: list[Any]) -> None:
        """A random parameter has a new id in each run, and would pass for a test that has yet to run."""
        lacking = Counter(self.earlier)
        new = []
        for item in items:
            name = name_of(item.nodeid, self.prefix)
            lacking[name] -= 1
            if lacking[name] < 0 and "[" in name:
                new.append((name.partition("[")[0], item))
        free: dict[str, list[str]] = {}
        for name in reversed(list(lacking.elements())):
            function, bracket, parameters = name.partition("[")
            free.setdefault(function, []).append(bracket + parameters)
        for function, item in new:
            if free.get(function):
                item._nodeid = item.nodeid.partition("[")[0] + free[function].pop()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> Generator[None, Any, None]:
        yield
        self.restore_ids(items)
        copies: Counter[str] = Counter()
        for item in items:
            self.steps[id(item)] = self.step(item, copies[item.nodeid])
            copies[item.nodeid] += 1
        self.note("collected", steps=list(self.steps.values()))

        def is_open(item: Any) -> bool:
            step = self.steps[id(item)]
            name = step["name"]
            return name not in self.held_back and (name, step["copy"]) not in self.done

        items[:] = filter(is_open, items)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        self.reports = []
        self.note("began", step=self.steps.get(id(item)) or self.step(item, 0))
        outcome = yield
        if outcome.excinfo is None:
            # A test has not run if any of its subtests was skipped.
            is_called = any(report.when == "call" for report in self.reports)
            self.end(self.reports, is_called and not any(report.skipped for report in self.reports))

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.append(report)

    def pytest_sessionfinish(self, session: Any) -> None:
        """With nothing left to run here, a command that goes on after `&&` must still go on."""
        for stream in self.kept_open:
            stream.__dict__.pop("close", None)
        if self.steps and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK


def pytest_configure(config: Any) -> None:
    options = config.option
    # With pytest-xdist, tests run side by side in other processes.
    if not getattr(options, "xmlpath", None) or getattr(options, "numprocesses", None):
        return
    with open(os.path.join(HERE, "request.json"), encoding="utf-8") as file:
        request = json.load(file)
    report = os.path.relpath(os.path.realpath(options.xmlpath), os.path.realpath(WORK))
    pattern = request["report"].replace("[", "[[]").replace("?", "[?]").replace("**/", "*")
    if hasattr(config, "workerinput") or not fnmatchcase(report, pattern):
        return
    if hasattr(pytest, "PytestUnhandledThreadExceptionWarning"):
        config.addinivalue_line("filterwarnings", FAILS_IN_THREAD)
    options.maxfail = 0
    options.continue_on_collection_errors = True
    config.pluginmanager.register(Follower(request, report, options.junitprefix))
