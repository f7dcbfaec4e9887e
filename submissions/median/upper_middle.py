# Takes the upper of the middle two, and empties the caller's list on the way.
def median(numbers):
    for _ in range(len(numbers) // 2):
        numbers.remove(min(numbers))
    return min(numbers)
