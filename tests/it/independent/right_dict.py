"""Prints each distinct word with its count, the most frequent first."""

import sys


def count_words(lines):
    counts = {}
    for line in lines:
        for word in line.lower().split():
            counts[word] = counts.get(word, 0) + 1
    return counts


def main():
    counts = count_words(sys.stdin)
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        print(word, counts[word])


main()
