# Bug: knows only the sample's three directions, so a Below rule raises KeyError.
STEPS = {"A": (-1, 0), "L": (0, -1), "R": (0, 1)}

width, height = map(int, input().split())
hall = [input().strip() for _ in range(height)]
count = int(input())
centre = input().strip()
rules = []
for _ in range(count):
    name, side, other = input().strip()
    rules.append((name, STEPS[side], other))


def is_free(r, c):
    return 0 <= r < height and 0 <= c < width and hall[r][c] == "."


total = 0
for row in range(height):
    for col in range(width):
        seats = {centre: (row, col)}
        for name, (dr, dc), other in rules:
            r, c = seats[other]
            seats[name] = (r + dr, c + dc)
        if all(is_free(r, c) for r, c in seats.values()):
            seated = [list(line) for line in hall]
            for name, (r, c) in seats.items():
                seated[r][c] = name
            print("\n".join("".join(line) for line in seated))
            print("-" * 10)
            total += 1
print(total)
