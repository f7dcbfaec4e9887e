# The default list is made once, so every stack shares it.
class Stack:
    def __init__(self, items=[]):  # noqa: B006
        self.items = items

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()

    def peek(self):
        return self.items[-1]

    def __len__(self):
        return len(self.items)
