"""Changes that a plain `review` wrote to the file, and that have not reached the team."""

from memrato.memory import layers
from memrato.project import Place
from memrato.proposals import decision_log, outbox, queue_format
from memrato.proposals.outbox import Item
from memrato.pull_requests import remote, trees
from memrato.system import git


def find(place: Place) -> list[Item]:
    """By the ledger of decisions, so never a stray edit. The remote is not asked."""
    accepted = [
        Item(
            proposal.layer,
            proposal.change,
            "unsent",
            "\n".join(queue_format.write(proposal)),
        )
        for decided in decision_log.decisions(place)
        if decided.verdict == "accepted"
        and (proposal := decided.proposal).layer in layers.SHARED
    ]
    if not accepted:
        return []
    top = trees.root(place)
    default = remote.fetched_default(top, remote.usual_name(top))
    # What the default branch had when this one left it, and lacks now, the team has undone.
    fork = git.run(top, "merge-base", default, "HEAD").out.strip()
    for commit in {default, fork} - {""}:
        shared = trees.documents(place, commit)
        accepted = [
            item for item in accepted if not item.change.is_made_in(shared[item.layer])
        ]
    own = {layer: layers.require(place, layer).read() for layer in layers.SHARED}
    on_its_way = {
        item.change for item in outbox.load(place).at("unsent", "sent", "merged")
    }
    return [
        item
        for item in outbox.net(accepted)
        if item.change.is_made_in(own[item.layer]) and item.change not in on_its_way
    ]


def add_to_outbox(place: Place, items: list[Item]) -> None:
    with outbox.editing(place) as box:
        box.swap(items, items)
