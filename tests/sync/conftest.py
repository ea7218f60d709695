import pytest

from tests.machine import write
from tests.remotes import Remote


@pytest.fixture
def remote(machine):
    return Remote(machine)


@pytest.fixture
def store(machine, remote):
    return remote.connect(machine)


@pytest.fixture
def laptop(new_machine):
    return new_machine("laptop")


@pytest.fixture
def other(laptop, remote):
    """The laptop's copy of the personal store."""
    return remote.connect(laptop)


@pytest.fixture
def both(machine, store, laptop, other):
    """Write notes on the first machine, and sync them to the laptop."""

    def share(notes):
        for name, text in notes.items():
            write(store / name, text)
        machine.run("sync")
        laptop.run("sync")

    return share
