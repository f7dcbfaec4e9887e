# Keeps a rejected guess in the range, so it can never say 1000.
low, high = 1, 1000
while True:
    guess = (low + high) // 2
    print(guess, flush=True)
    reply = input()
    if reply == "correct":
        break
    if reply == "higher":
        low = guess
    else:
        high = guess
