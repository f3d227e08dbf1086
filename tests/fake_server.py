"""A line server that answers 250, unless a line names a fault.

Usage: fake_server.py PORT [VERB=CODE...] [backlog=N] [connections=N] [longest=N]
                      [reset_every=N]
"""

import itertools
import os
import signal
import socket
import struct
import sys
import threading
import time

settings = dict(argument.split("=") for argument in sys.argv[2:])
places = threading.Semaphore(int(settings.get("connections", 1000)))
running = threading.Event()
company = threading.Barrier(4, timeout=30)


def times_seen(word):
    """Counts across restarts, since the container stays."""
    with open("/tmp/seen-" + word, "a") as tally:
        tally.write(".")
        return tally.tell()


def crash():
    print("about to crash", flush=True)
    os.kill(os.getpid(), signal.SIGSEGV)


def answer(peer, line):
    verb, _, rest = line.decode("latin-1").partition(" ")
    if len(line) > int(settings.get("longest", len(line))):
        peer.sendall(b"500 too long\r\n")
    elif verb in settings:
        peer.sendall(settings[verb].encode() + b" as set\r\n")
    elif verb == "CRASH" or (verb == "CRASH-ONCE" and times_seen(rest) == 1):
        crash()
    elif verb == "ANSWER-THEN-CRASH":
        time.sleep(float(rest or 0))
        running.clear()
        peer.sendall(b"250 last words\r\n")
        crash()
    elif verb == "FREEZE" or (verb == "FREEZE-ONCE" and times_seen(rest) == 1):
        os.kill(os.getpid(), signal.SIGSTOP)
    elif verb == "WAIT-FOR":
        while not os.path.exists(rest):
            time.sleep(0.05)
        peer.sendall(b"250 it is there\r\n")
    elif verb == "SULK":
        settings["greeting"] = "421"
        peer.sendall(b"250 ok\r\n")
    elif verb == "CLOSE-ONCE" and times_seen(rest) == 1:
        peer.shutdown(socket.SHUT_RDWR)
    elif verb == "CLOSE":
        time.sleep(float(rest or 0))
        peer.shutdown(socket.SHUT_RDWR)
    elif verb in ("DRIP", "FLOOD"):
        for _ in range(1000):
            peer.sendall(b"250-more\r\n" * (1 if verb == "DRIP" else 100000))
            time.sleep(0.02 if verb == "DRIP" else 0)
    elif verb == "VARY":
        peer.sendall(b"%d varies\r\n" % (500 + times_seen(rest) % 7))
    elif verb == "AWAIT":
        for _ in range(6000):
            time.sleep(0 if os.path.exists(rest) else 0.01)
        peer.sendall(b"250 there\r\n")
    elif verb == "TOUCH":
        open(rest, "w").close()
        peer.sendall(b"250 made\r\n")
    elif verb == "MEET":
        company.wait()
        peer.sendall(b"250 met\r\n")
    elif verb == "ECHO":
        print("\x1b[31m" + rest, flush=True)
        peer.sendall(b"250 " + line[5:].hex().encode() + b"\r\n")
    elif verb != "SILENT":
        time.sleep(float(rest) if verb == "LATE" else 0.02 if verb == "SLOW" else 0)
        peer.sendall(b"250 ok\r\n")


def serve(peer):
    with peer:
        if not places.acquire(blocking=False):
            return
        try:
            running.wait()
            if "greeting" in settings:
                return peer.sendall(b"421 go away\r\n")
            peer.sendall(b"220 ready\r\n")
            for line in peer.makefile("rb"):
                answer(peer, line.removesuffix(b"\r\n"))
        except OSError:
            pass
        finally:
            places.release()


running.set()
backlog = int(settings.get("backlog", 128))
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])), backlog=backlog)
for number in itertools.count(1):
    time.sleep(0.002 if backlog < 128 else 0)
    arrived = listener.accept()[0]
    if number % int(settings.get("reset_every", number + 1)) == 0:
        arrived.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        arrived.close()
    else:
        threading.Thread(target=serve, args=(arrived,), daemon=True).start()
