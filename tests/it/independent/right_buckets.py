"""Prints each distinct word with its count, the most frequent first."""

import sys


def by_count(words):
    buckets = [[] for _ in range(len(words) + 1)]
    for word in set(words):
        buckets[words.count(word)].append(word)
    return buckets


def main():
    buckets = by_count(sys.stdin.read().lower().split())
    for count in range(len(buckets) - 1, 0, -1):
        for word in sorted(buckets[count]):
            print(word, count)


main()
