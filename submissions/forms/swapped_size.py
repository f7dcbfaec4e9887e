# Bug: takes the first line as HEIGHT WIDTH, so it misses seats in halls that are not square.
import sys

STEPS = {"A": (-1, 0), "B": (1, 0), "L": (0, -1), "R": (0, 1)}

words = sys.stdin.read().split()
height, width = int(words[0]), int(words[1])
hall = [word for word in words if word[0] in ".*"]
centre, *rules = [word for word in words if word.isalpha()]

offsets = {centre: (0, 0)}
for name, side, other in rules:
    (r, c), (dr, dc) = offsets[other], STEPS[side]
    offsets[name] = (r + dr, c + dc)
free = {(r, c) for r, row in enumerate(hall) for c, s in enumerate(row) if s == "."}

total = 0
for row in range(height):
    for col in range(width):
        seats = {(row + dr, col + dc): name for name, (dr, dc) in offsets.items()}
        if free.issuperset(seats):
            for r, line in enumerate(hall):
                print("".join(seats.get((r, c), s) for c, s in enumerate(line)))
            print("-" * 10)
            total += 1
print(total)
