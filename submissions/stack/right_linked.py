class Stack:
    def __init__(self):
        self.top, self.size = None, 0

    def push(self, item):
        self.top, self.size = (item, self.top), self.size + 1

    def peek(self):
        if self.top is None:
            raise IndexError("the stack is empty")
        return self.top[0]

    def pop(self):
        item = self.peek()
        self.top, self.size = self.top[1], self.size - 1
        return item

    def __len__(self):
        return self.size
