"""Holds 150 MB, or 2 GB if huge, in one array or in small pieces. Or recurses deeply."""

import sys


def descend(depth):
    return depth and descend(depth - 1) + 1


word = input()
size = 2_000_000_000 if word.startswith("huge") else 150_000_000
if word == "recurse":
    sys.setrecursionlimit(10**6)
    descend(200_000)
elif word.endswith("array"):
    kept = b"x" * size
else:
    kept = [bytes([n % 256]) * 1000 for n in range(size // 1000)]
print("ok")
