"""Makes what a case puts in the place of `random.randint` or the like count in the submission."""

from __future__ import annotations

import ast
import builtins
import os
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from _judge_names import is_submitted

# A case may replace a member of these with a stand-in.
REPLACED = ("datetime", "getpass", "math", "os", "random", "secrets", "sys", "time", "uuid")

FOLLOW = "_judge_follow_stand_ins"


class Forwarder:
    """Calls whatever a module has under a name at the time of the call."""

    def __init__(self, module: ModuleType, member: str) -> None:
        self.module, self.member, self.usual = module, member, getattr(module, member)
        self.__module__ = "builtins"
        # What the module has once the submission is imported, which is no stand-in of the case's.
        self.imported: object = None

    def __call__(self, *values: object, **keys: object) -> object:
        current = getattr(self.module, self.member)
        is_replaced = self.imported is not None and current is not self.imported
        return (current if is_replaced else self.usual)(*values, **keys)

    def __deepcopy__(self, _: object) -> Forwarder:
        return self

    def __getattr__(self, name: str) -> object:
        return getattr(object.__getattribute__(self, "usual"), name)


def forward_stand_ins(trees: list[ast.Module], folder: str) -> list[Forwarder]:
    """Makes a case's stand-in for `random.randint` count wherever the submission keeps that function.

    It is called before the submission in `folder` is imported, and `follow_stand_ins` after.
    """
    forwarders = []
    for owner, member in set(replaced_in(trees)):
        is_followed = owner in REPLACED or (owner == "builtins" and member in ("input", "print"))
        if is_followed and not os.path.exists(os.path.join(folder, owner + ".py")):
            module = __import__(owner)
            usual = getattr(module, member, None)
            if callable(usual) and not isinstance(usual, type):
                forwarders.append(Forwarder(module, member))
                setattr(module, member, forwarders[-1])
    return forwarders


def follow_stand_ins(
    trees: list[ast.Module], names: dict[str, Any], forwarders: list[Forwarder]
) -> Callable[[bool], None]:
    """Takes the forwarders out of Python's own modules.

    The result gives the submission the stand-ins for classes and values, once the case has set them.
    """
    for library, module in list(sys.modules.items()) if forwarders else []:
        if not is_submitted(library) and getattr(module, "__dict__", names) is not names:
            for name, value in list(vars(module).items()):
                if type(value) is Forwarder:
                    setattr(module, name, value.usual)
    for forwarder in forwarders:
        forwarder.imported = getattr(forwarder.module, forwarder.member)

    others = []
    for owner, member in replaced_in(trees):
        usual = getattr(sys.modules.get(owner), member, None) if owner in REPLACED else None
        is_function = callable(usual) and not isinstance(usual, type)
        if usual is None or is_function or isinstance(usual, (int, str)):
            continue
        helpers = [vars(own) for name, own in list(sys.modules.items()) if is_submitted(name)]
        for space in [names, *helpers]:
            if not (isinstance(usual, type) and checks_own_objects(space, usual)):
                others += [(space, name, owner, member) for name in space if space[name] is usual]

    def replace_others(is_in_call: bool) -> None:
        for space, name, owner, member in others:
            stand_in = getattr(sys.modules[owner], member)
            # The submission still needs a real class to make its own objects, and to check the call's.
            is_mock = "Mock" in type(stand_in).__name__
            is_class = isinstance(space[name], type)
            if not (is_in_call and is_class and (is_mock or checks_types(space))):
                space[name] = stand_in

    return replace_others


def follow_in_steps(setup: ast.Module, call: ast.Module, follow: Callable[[bool], None]) -> None:
    """Makes the call run `follow` after each step that may have set a stand-in."""
    if not any(owner in REPLACED for owner, _ in replaced_in([setup, call])):
        return
    vars(builtins)[FOLLOW] = follow

    def step_at(node: ast.stmt) -> ast.stmt:
        step = ast.parse(f"{FOLLOW}(True)").body[0]
        for part in ast.walk(step):
            ast.copy_location(part, node)
        return step

    for index, node in reversed(list(enumerate(call.body))):
        if isinstance(node, ast.With):
            node.body.insert(0, step_at(node))
        if node is not call.body[-1]:
            call.body.insert(index + 1, step_at(node))


def checks_types(space: dict[str, Any]) -> bool:
    codes = [getattr(value, "__code__", None) for value in space.values() if callable(value)]
    return any("isinstance" in getattr(code, "co_names", ()) for code in codes)


def checks_own_objects(space: dict[str, Any], kind: type) -> bool:
    """Whether a module has made objects of this class that a stand-in's `isinstance` would refuse."""
    return checks_types(space) and any(type(value) is kind for value in space.values())


def replaced_in(trees: list[ast.Module]) -> Iterator[tuple[str, str]]:
    """The owner and the name of each attribute that the code sets or patches."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = {node.asname: node.name for node in nodes if isinstance(node, ast.alias)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            owner = getattr(node.value, "id", "")
            yield modules.get(owner, owner), node.attr
        elif isinstance(node, ast.Call) and len(node.args) > 1 and sets_member(node):
            owner = getattr(node.args[0], "id", "")
            yield modules.get(owner, owner), str(getattr(node.args[1], "value", ""))
        elif isinstance(node, ast.Call) and node.args and is_patch(node.func):
            owner, _, member = str(getattr(node.args[0], "value", "")).rpartition(".")
            yield owner, member


def is_patch(function: ast.expr) -> bool:
    return "patch" in (getattr(function, "id", None), getattr(function, "attr", None))


def sets_member(call: ast.Call) -> bool:
    """Whether it is such as `patch.object(random, "randint")` or `setattr(random, "randint", f)`."""
    return getattr(call.func, "id", getattr(call.func, "attr", "")) in ("object", "setattr")
