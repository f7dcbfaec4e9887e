"""Prints each distinct word with its count, the most frequent first."""

import sys


def most_frequent(counts):
    best = None
    for word in counts:
        if best is None or counts[word] > counts[best]:
            best = word
        elif counts[word] == counts[best] and word < best:
            best = word
    return best


counts = {}
for line in sys.stdin:
    for word in line.lower().split():
        if word in counts:
            counts[word] += 1
        else:
            counts[word] = 1


while counts:
    word = most_frequent(counts)
    print(word, counts.pop(word))
