known = 0
for bit in reversed(range(10)):
    print(known | 1 << bit, flush=True)
    reply = input()
    if reply == "correct":
        break
    if reply == "higher":
        known |= 1 << bit
