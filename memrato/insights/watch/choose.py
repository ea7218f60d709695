"""Which watch the person means, by the start of its id or by where they are."""

from memrato.archive.access import Access, requested_access, widest_access
from memrato.errors import MemratoError
from memrato.insights.watch import records
from memrato.insights.watch.records import Watch
from memrato.project import Place


def access_for(place: Place, name: str, scope: str | None) -> Access:
    """An id can name any watch of the scope. With none, only this project's count."""
    if name:
        return widest_access(place, scope=scope)
    return requested_access(place, scope=scope)


def newest(access: Access, name: str) -> Watch:
    return _matching(access, name)[-1]


def only(access: Access, name: str) -> Watch:
    return _single(_matching(access, name))


def to_finish(access: Access, name: str) -> Watch:
    """The one that is unfinished, or if there is none, the newest."""
    matching = _matching(access, name)
    unfinished = [watch for watch in matching if not watch.finished]
    return _single(unfinished) if unfinished else matching[-1]


def _matching(access: Access, name: str) -> list[Watch]:
    found = [watch for watch in records.within(access) if watch.id.startswith(name)]
    if not found:
        which = f"has the id {name!r}" if name else "covers this project"
        raise MemratoError(
            f"No watch here {which}. `memrato watch list --all` names them."
        )
    return found


def _single(watches: list[Watch]) -> Watch:
    if len(watches) > 1:
        ids = ", ".join(watch.id for watch in watches)
        raise MemratoError(
            f"Several watches could be meant: {ids}. Give the id of one."
        )
    return watches[0]
