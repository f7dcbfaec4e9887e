import os
import tempfile
import threading

import greeting


def work():
    with open("/dev/stdin") as given, tempfile.TemporaryFile("w", dir=os.environ["TMPDIR"]) as note:
        note.write(greeting.WORD)
        print(given.read().strip())


threading.Thread(target=work).start()
