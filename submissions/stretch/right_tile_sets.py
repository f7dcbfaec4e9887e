# Reads the pieces from their pictures, and tests each rule on sets of cells.
import sys

PICTURES = ["O#O", "O # O", "O. #O", "O# .# .O", "O#. .#O"]


def cells(picture, marks):
    return {
        (r, c)
        for r, row in enumerate(picture.split())
        for c, mark in enumerate(row)
        if mark in marks
    }


PIECES = [(cells(picture, "O#"), cells(picture, "O")) for picture in PICTURES]


def placements(piece, targets):
    """Yield (tiles, circles) for each way to put one of the circles on a target."""
    tiles, circles = piece
    for row, col in targets:
        for circle_row, circle_col in circles:
            dr, dc = row - circle_row, col - circle_col
            yield (
                {(r + dr, c + dc) for r, c in tiles},
                {(r + dr, c + dc) for r, c in circles},
            )


def solve(rows, cols, start, _count, *blocked):
    walls = {divmod(cell - 1, cols) for cell in blocked}
    row, col = divmod(start - 1, cols)
    step, goal = (1, cols - 1) if col == 0 else (-1, 0)
    targets, previous, path, turn = [(row, col)], set(), "", 0

    def fits(tiles):
        columns = [c for _, c in tiles]
        shared = sum(abs(r - y) + abs(c - x) == 1 for r, c in tiles for y, x in previous)
        return (
            all(0 <= r < rows and 0 <= c < cols for r, c in tiles)
            and all((c - col) * step >= 0 for c in columns)
            and tiles.isdisjoint(walls)
            and shared <= 1
            and columns.count(0) <= 1
            and columns.count(cols - 1) <= 1
        )

    while col != goal + step:
        options = [
            (index % 5, tiles, circles)
            for index in range(turn, turn + 5)
            for tiles, circles in placements(PIECES[index % 5], targets)
            if fits(tiles)
        ]
        if not options:
            break
        index, previous, circles = options[0]
        path += "ABCDE"[index]
        turn = index + 1
        far = step * max(step * c for _, c in previous)
        col = far + step
        targets = sorted((r, col) for r, c in circles if c == far)
    return path


for line in sys.stdin:
    if line.strip():
        print(solve(*map(int, line.split())))
