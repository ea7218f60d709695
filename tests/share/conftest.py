import pytest

from tests.share.hub import Hub
from tests.share.team import Person


@pytest.fixture
def hub(tmp_path):
    """Call it for GitHub as it is now. Changes made in a `with` block are kept."""
    return lambda: Hub(tmp_path / "hub")


@pytest.fixture
def author(new_machine, hub):
    return Person(new_machine("author"), "author", hub().folder)


@pytest.fixture
def teammate(new_machine, hub):
    return Person(new_machine("teammate"), "teammate", hub().folder)
