"""Prints each distinct word with its count, the most frequent first."""

import sys


def runs(words):
    start = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end] != words[start]:
            yield words[start], end - start
            start = end


def main():
    words = sorted(sys.stdin.read().lower().split())
    for word, count in sorted(runs(words), key=lambda run: -run[1]):
        print(word, count)


main()
