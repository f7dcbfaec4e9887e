# Draws one period of each layer, repeats it like wallpaper, and overlays the sheets.
import json
import sys
from collections import deque
from itertools import cycle, islice

spec = json.load(sys.stdin)


def sheet(layer, figure):
    x, y, f = (spec[f"{layer}_men_{name}"] for name in ("x", "y", "often"))
    tile = deque(deque(" " * 2 * f) for _ in range(f))
    for down, mark in enumerate(figure):
        tile[down][0] = mark
        tile[(f // 2 + down) % f][f] = mark
    tile.rotate(y)
    for row in tile:
        row.rotate(x)
    rows = ["".join(islice(cycle(row), spec["width"])) for row in tile]
    return islice(cycle(rows), spec["height"])


lines = [
    "".join("".join(marks).lstrip()[:1] or " " for marks in zip(*rows))
    for rows in zip(sheet(1, "OA"), sheet(2, "!"), sheet(3, "."))
]
sys.stdout.write("\n".join(lines))
