"""Prints each distinct word with its count, the most frequent first."""

import sys


def position(words, word):
    for i in range(len(words)):
        if words[i] == word:
            return i
    return -1


words, counts = [], []
for word in sys.stdin.read().lower().split():
    i = position(words, word)
    if i < 0:
        words.append(word)
        counts.append(1)
    else:
        counts[i] += 1


for count, word in sorted(zip([-count for count in counts], words)):
    print(word, -count)
