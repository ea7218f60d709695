"""How a proposal is written in `proposed.md`, and read back after a person has edited it."""

import re

from memrato.memory.change import Action
from memrato.proposals.proposal import DEFAULT_LAYER, Evidence, Proposal

_ITEM = re.compile(
    r"\s*(?:[-*+•]|\d+[.)])\s+(?P<box>\[ ?[ xX✓]? ?\]\s*)?"
    r"(?:(?P<bold>\*\*|__)(?P<section>.{1,100}?):?(?P=bold)\s*(?:[—–:]|--?(?=\s))?)?(?P<text>.*)"
)
_CONFIDENCE = re.compile(r"\((0?[.,]\d+|1[.,]0+|\?)\)$")
_DETAIL = re.compile(r"\s+[-*+•]\s+(?P<key>[A-Za-z][\w-]*):(?:\s+(?P<value>.*))?$")
_EVIDENCE = re.compile(
    r"(user|agent)(?:, ([\d-]+))?(?:, session ([\w.-]+))?: [\"“](.*)[\"”]"
)
_KEYS = ("replaces", "retires", "layer", "branch", "from", "evidence")


def write(proposal: Proposal) -> list[str]:
    confidence = "" if proposal.confidence is None else f" ({proposal.confidence:.2f})"
    if not confidence and _CONFIDENCE.search(proposal.text):
        confidence = " (?)"  # Or the end of "needs pandas (0.25)" would be read back as a confidence.
    details = {
        "retires" if proposal.action == "retire" else "replaces": proposal.target,
        "layer": "" if proposal.layer == DEFAULT_LAYER else proposal.layer,
        "branch": proposal.branch,
        "from": proposal.source,
        "evidence": _write_evidence(proposal.evidence) if proposal.evidence else "",
    }
    return [
        f"- [ ] **{proposal.section}** — {proposal.text}{confidence}",
        *(f"  - {key}: {value}" for key, value in details.items() if value),
        *(f"  - {detail}" for detail in proposal.details),
    ]


def read(lines: list[str], default_layer: str) -> tuple[Proposal, list[str]] | None:
    """A list item's proposal and the person's own remarks under it; None if it is only a remark."""
    first, *rest = _unwrapped(lines)
    item = _ITEM.fullmatch(first)
    if not item or not (item["box"] or item["section"]):
        return None
    text = item["text"].strip()
    confidence = _CONFIDENCE.search(text)
    known, others, remarks = _sort_details(rest)
    action: Action = (
        "retire" if "retires" in known else "replace" if "replaces" in known else "add"
    )
    proposal = Proposal(
        action,
        item["section"] or "",
        text[: confidence.start()] if confidence else text,
        target=known.get("retires") or known.get("replaces", ""),
        layer=known.get("layer", default_layer).lower(),
        confidence=float(confidence[1].replace(",", "."))
        if confidence and confidence[1] != "?"
        else None,
        evidence=_read_evidence(known["evidence"]) if "evidence" in known else None,
        branch=known.get("branch", ""),
        source=known.get("from", ""),
        details=tuple(others),
    ).cleaned()
    return (proposal, remarks) if proposal.text else None


def _unwrapped(lines: list[str]) -> list[str]:
    """Join what an editor wrapped: an item runs to its confidence, and a detail over deeper lines."""
    lines = [line.rstrip() for line in lines]
    head = next(
        (
            n
            for n, line in enumerate(lines)
            if _CONFIDENCE.search(line) or _DETAIL.match(line)
        ),
        0,
    )
    if _DETAIL.match(lines[head]):
        head = 0
    groups = [[" ".join(lines[: head + 1])]]
    in_detail = _DETAIL.match(groups[0][0])
    for line in lines[head + 1 :]:
        if in_detail and re.match(r" {4,}[^-*+<\s]", line):
            groups[-1].append(line.strip())
        else:
            groups.append([line])
            in_detail = _DETAIL.match(line)
    return [" ".join(group) for group in groups]


def _sort_details(lines: list[str]) -> tuple[dict[str, str], list[str], list[str]]:
    known: dict[str, str] = {}
    others, remarks = [], []
    for line in filter(str.strip, lines):
        if not (detail := _DETAIL.match(line)):
            remarks.append(line)
        elif detail["key"].lower() not in _KEYS:
            others.append(f"{detail['key']}: {detail['value'] or ''}".rstrip())
        elif detail["value"]:
            known[detail["key"].lower()] = detail["value"]
    return known, others, remarks


def _write_evidence(evidence: Evidence) -> str:
    source = filter(
        None,
        (
            evidence.speaker,
            evidence.date,
            evidence.session and f"session {evidence.session}",
        ),
    )
    return (
        f'{", ".join(source)}: "{evidence.quote}"'
        if evidence.speaker
        else evidence.quote
    )


def _read_evidence(value: str) -> Evidence:
    if match := _EVIDENCE.fullmatch(value):
        return Evidence(match[4], match[1], match[2] or "", match[3] or "")
    return Evidence(value)
