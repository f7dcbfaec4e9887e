import pytest
from stack import Stack


def test_starts_empty():
    assert len(Stack()) == 0


@pytest.mark.parametrize("method", ["pop", "peek"])
def test_empty_raises(method):
    with pytest.raises(IndexError):
        getattr(Stack(), method)()


def test_last_in_first_out():
    stack = Stack()
    for item in "abc":
        stack.push(item)
    assert [stack.peek(), stack.pop(), stack.pop(), stack.pop()] == ["c", "c", "b", "a"]


def test_stacks_are_separate():
    one, other = Stack(), Stack()
    one.push(1)
    assert len(other) == 0, "pushing on one stack changed another"
