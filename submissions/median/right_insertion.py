def median(numbers):
    if not numbers:
        raise ValueError("no numbers")
    sorted = []  # a list of its own, not the built-in
    for number in numbers:
        sorted.insert(sum(other < number for other in sorted), number)
    half = len(sorted) // 2
    return (sorted[half] + sorted[~half]) / 2


if __name__ == "__main__":
    print(median([float(word) for word in input("Numbers: ").split()]))
