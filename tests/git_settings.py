"""Settings that people have in git, and a filter that encrypts."""

from tests.machine import read, write

# Like a real one, it never gives the same output twice, and refuses to open what it did not seal.
_SEAL = """
import os, sys
data = sys.stdin.buffer.read()
if sys.argv[1] == "close":
    sys.stdout.buffer.write(b"\\0SEALED" + os.urandom(4) + data.hex().encode())
elif data.startswith(b"\\0SEALED"):
    sys.stdout.buffer.write(bytes.fromhex(data[11:].decode()))
else:
    sys.exit("not sealed")
"""
SETTINGS = {
    "windows": "[core]\nautocrlf = true\nsafecrlf = true\n",
    "input": "[core]\nautocrlf = input\nsafecrlf = true\n",
    "eol": "[core]\neol = crlf\nsafecrlf = true\nattributesFile = ~/attributes\n",
    "signing": "[commit]\ngpgSign = true\n[push]\ngpgSign = true\n[log]\nshowSignature = true\n"
    "[merge]\nverifySignatures = true\n[gpg]\nprogram = missing\n",
    "hooks": "[core]\nhooksPath = ~/hooks\n",
    "habits": "[color]\nui = always\n[status]\nshowUntrackedFiles = no\nshowStash = true\n"
    "[diff]\nrenames = copies\nexternal = missing\n[pull]\nff = only\n[push]\ndefault = nothing\n"
    "[merge]\nconflictStyle = diff3\n[core]\nsplitIndex = true\nuntrackedCache = true\nfileMode = false\n",
}


def give_key(machine):
    machine.program("seal", _SEAL)
    for step, verb in (("clean", "close"), ("smudge", "open")):
        machine.git("config", "--global", f"filter.seal.{step}", f"seal {verb}")


def add_settings(machine, settings):
    write(machine.home / ".gitconfig", read(machine.home / ".gitconfig") + settings)
    write(machine.home / "attributes", "* text\n")
