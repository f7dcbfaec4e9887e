def median(numbers):
    if not numbers:
        raise ValueError("no numbers")
    ordered = []  # kept sorted as it grows
    for number in numbers:
        ordered.insert(sum(other < number for other in ordered), number)
    half = len(ordered) // 2
    return (ordered[half] + ordered[~half]) / 2


if __name__ == "__main__":
    print(median([float(word) for word in input("Numbers: ").split()]))
