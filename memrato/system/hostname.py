"""This machine's name, by which a person's machines tell each other apart."""

import socket


def current() -> str:
    # macOS adds `.local` on some networks and not on others.
    return socket.gethostname().removesuffix(".local")
