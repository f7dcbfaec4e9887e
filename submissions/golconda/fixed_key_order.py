# Bug: takes the values by position, assuming the keys come in the samples' order.
import re
import sys

values = [int(text) for text in re.findall(r":\s*(-?\d+)", sys.stdin.read())]
near, middle, far = values[0:3], values[3:6], values[6:9]
width, height = (min(value, 200) for value in values[9:])


def man_at(layer, x, y):
    left, top, f = layer
    if f < 2:
        return False
    return ((x - left) % (2 * f), (y - top) % f) in ((0, 0), (f, f // 2))


def mark_at(x, y):
    if man_at(near, x, y):
        return "O"
    if man_at(near, x, y - 1):
        return "A"
    if man_at(middle, x, y):
        return "!"
    return "." if man_at(far, x, y) else " "


lines = ["".join(mark_at(x, y) for x in range(width)) for y in range(height)]
sys.stdout.write("\n".join(lines))
