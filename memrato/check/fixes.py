"""Turning dead citations into proposals."""

from collections.abc import Iterator
from dataclasses import replace

from memrato.check.findings import Finding
from memrato.memory import layers
from memrato.memory.layers import Layer
from memrato.project import Place
from memrato.proposals import intake, queue
from memrato.proposals.proposal import Evidence, Proposal
from memrato.text.markdown.blocks import Block
from memrato.text.secrets import redact


def queue_fixes(place: Place, findings: list[Finding]) -> list[Proposal]:
    """A fix takes the place of an earlier check's for the same entry, as when a lost file turns up."""
    fixes = [proposal.cleaned() for proposal in _proposals(findings)]
    with queue.locked(place):
        current = {proposal.target: proposal.id for proposal in fixes}
        earlier = (each for each in queue.pending(place) if each.source == "check")
        queue.remove(
            place,
            {
                each.id
                for each in earlier
                if current.get(each.target, each.id) != each.id
            },
        )
        return intake.submit(place, fixes)


def _proposals(findings: list[Finding]) -> Iterator[Proposal]:
    """One for each entry: reworded if any of its dead citations has a successor, and otherwise retired."""
    by_entry: dict[tuple[Layer, Block], list[Finding]] = {}
    for finding in findings:
        if finding.block and can_be_proposed(finding):
            by_entry.setdefault((finding.source, finding.block), []).append(finding)
    for (source, entry), found in by_entry.items():
        evidence = Evidence(
            "; ".join(dict.fromkeys(finding.message for finding in found))
        )
        retiring = Proposal(
            "retire",
            entry.section,
            entry.text,
            entry.text,
            source.name,
            evidence=evidence,
            source="check",
        )
        text = _corrected(entry, found)
        yield (
            retiring
            if text == entry.text
            else replace(retiring, action="replace", text=text)
        )


def can_be_proposed(finding: Finding) -> bool:
    """A proposal is one clean line, so it would flatten sub-items and drop what is private."""
    entry = finding.block
    if not (
        finding.proof
        and entry
        and entry.kind == "entry"
        and finding.source.name in layers.INJECTED
    ):
        return False
    return not entry.is_nested and redact(entry.text) == entry.text


def _corrected(entry: Block, findings: list[Finding]) -> str:
    raw = entry.raw
    for finding in sorted(findings, key=lambda finding: -finding.offset):
        if finding.replacement:
            raw = (
                raw[: finding.offset]
                + finding.replacement
                + raw[finding.offset + len(finding.subject) :]
            )
    return replace(entry, raw=raw).text
