# Bug: shifts alternate columns by round(f / 2), one row too far when f is 3, 7, 11, ...
import json
import sys

spec = json.load(sys.stdin)
width, height = spec["width"], spec["height"]
canvas = [[" "] * width for _ in range(height)]

for layer, down, mark in [(3, 0, "."), (2, 0, "!"), (1, 1, "A"), (1, 0, "O")]:
    x, y, f = (spec[f"{layer}_men_{name}"] for name in ("x", "y", "often"))
    for left, top in [(x, y), (x + f, y + round(f / 2))]:
        for row in range((top + down) % f, height, f):
            for col in range(left % (2 * f), width, 2 * f):
                canvas[row][col] = mark

sys.stdout.write("\n".join("".join(row) for row in canvas))
