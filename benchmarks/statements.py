"""Precision and recall of the model-free backend on labelled messages.

Each line of the file is {"text": ..., "durable": true or false, "key": ...}. A durable message is a hit when
a proposal from it contains its key. Any proposal from another message makes that message a false alarm.
"""

import argparse
import json
from pathlib import Path

from memrato.learning.rules import find_statements


def outcome(case: dict[str, str], proposals: list[str]) -> str:
    if not case["durable"]:
        return "false alarm" if proposals else "quiet"
    if any(case["key"].lower() in proposal.lower() for proposal in proposals):
        return "hit"
    return "wrong sentence" if proposals else "miss"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the messages that it gets wrong")
    arguments = parser.parse_args()

    counts = dict.fromkeys(("hit", "miss", "wrong sentence", "false alarm", "quiet"), 0)
    for line in arguments.path.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        proposals = [statement.text for statement in find_statements(case["text"])]
        result = outcome(case, proposals)
        counts[result] += 1
        if arguments.errors and result not in ("hit", "quiet"):
            print(f"{result}: {case['text']!r} -> {proposals}")

    hits = counts["hit"]
    precision = hits / max(1, hits + counts["false alarm"])
    recall = hits / max(1, hits + counts["miss"] + counts["wrong sentence"])
    print(f"precision {precision:.2f}  recall {recall:.2f}  {counts}")


if __name__ == "__main__":
    main()
