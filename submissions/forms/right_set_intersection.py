# Intersects shifted sets of free seats. No numbering; lists from the bottom right.
STEPS = {"A": (-1, 0), "B": (1, 0), "L": (0, -1), "R": (0, 1)}

width, height = map(int, input().split())
hall = [input().strip() for _ in range(height)]
rules = int(input())
offsets = {input().strip(): (0, 0)}
for _ in range(rules):
    name, side, other = input().strip()
    (r, c), (dr, dc) = offsets[other], STEPS[side]
    offsets[name] = (r + dr, c + dc)

free = {(r, c) for r in range(height) for c in range(width) if hall[r][c] == "."}
centres = set(free)
for dr, dc in offsets.values():
    centres &= {(r - dr, c - dc) for r, c in free}

for r, c in sorted(centres, reverse=True):
    seated = [list(row) for row in hall]
    for name, (dr, dc) in offsets.items():
        seated[r + dr][c + dc] = name
    print("\n".join("".join(row) for row in seated))
    print("---")
print(len(centres))
