"""A remote whose history was rewritten, as it is to purge a note. A merge would bring that note back."""

from memrato.errors import MemratoError
from memrato.sync import checkout, code_checkouts, collisions, push_check, trees
from memrato.sync.clone import Clone
from memrato.sync.remote import Remote
from memrato.sync.trees import Version


def dropped(remote: Remote, branch: str, base: str, tip: str) -> str:
    """Our newest commit that the remote once had, if it has it no longer."""
    fork = remote.fork_point(branch)
    return (
        ""
        if fork in ("", base) or trees.merge_base(remote.clone, fork, tip) == fork
        else fork
    )


def refusal(clone: Clone) -> MemratoError:
    return MemratoError(
        "The remote's history was rewritten, and a sync would bring back what was taken out. "
        f"To drop that here too and keep your unsent edits, "
        f"run `memrato sync {clone.store.name} --accept-rewrite`."
    )


def accept(clone: Clone, fork: str, head: str, tip: str) -> tuple[str, int]:
    """Put our edits since `fork` on the new history. Returns the new head, and how many files changed."""
    theirs = {change.path: change.new for change in trees.changes(clone, fork, tip)}
    ours = {change.path: change.new for change in trees.changes(clone, fork, head)}
    code_checkouts.check_unpushed(clone, ours)
    for path, blob in ours.items():
        if blob and blob.is_file and theirs.get(path, blob) != blob:
            # It may hold the very lines that were purged.
            collisions.set_aside(
                clone,
                path,
                next(trees.contents(clone, [Version(path, blob)])),
                local=True,
            )
    kept = {path: blob for path, blob in ours.items() if path not in theirs}
    new = (
        trees.new_commit(clone, trees.new_tree(clone, tip, kept), "Sync", tip)
        if kept
        else tip
    )
    clone.output("update-ref", f"{push_check.UNSENT}/{head[:12]}", head)
    return new, checkout.advance(clone, head, new)
