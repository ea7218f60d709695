"""Measure recall per prompt: how often the right entry is added, and how often an unrelated prompt gets any.

The memory is a JSON list of entries. Each line of the prompts is {"prompt": ..., "entry": its text, or null}.
"""

import argparse
import json
import statistics
import time
from pathlib import Path

from memrato.injection.recall import build_index, relevant


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("prompts", type=Path)
    arguments = parser.parse_args()
    entries = json.loads(arguments.memory.read_text(encoding="utf-8"))
    index = build_index(entries)

    found, false_alarms, seconds = [], [], []
    for line in arguments.prompts.read_bytes().splitlines():
        case = json.loads(line)
        started = time.process_time()
        added = [entries[position] for position in relevant(index, case["prompt"])]
        seconds.append(time.process_time() - started)
        if case["entry"] is None:
            false_alarms.append(bool(added))
        else:
            found.append(case["entry"] in added)

    print(f"{len(entries)} entries")
    print(f"Prompts about an entry that got it: {share(found)}")
    print(f"Unrelated prompts that got anything: {share(false_alarms)}")
    print(f"Loading the index and ranking: {statistics.median(seconds) * 1000:.1f} ms of CPU (median)")


def share(outcomes: list[bool]) -> str:
    return (
        f"{sum(outcomes)} of {len(outcomes)} ({statistics.mean(outcomes):.1%})"
        if outcomes
        else "no such prompts"
    )


if __name__ == "__main__":
    main()
