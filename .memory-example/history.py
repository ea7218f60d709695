"""Write an invented history for the current folder, as Claude Code would keep it."""

import json
from pathlib import Path

from memrato.system.claude_folders import transcript_folder

# A command's step is the command and its output.
NPM = [
    ("npm test", 'Exit code 1\nnpm error Unsupported URL Type "workspace:"'),
    ("pnpm test", "42 passed"),
]
PYTHON = [
    ("python scripts/seed.py", "Exit code 127\nbash: python: command not found"),
    ("python3 scripts/seed.py", "Seeded 200 orders"),
]
# Each session's day in December, its request, and the commands that the agent ran.
SESSIONS = [
    (2, "The cart total is a cent off with a discount. Can you fix it?", NPM),
    (7, "Add some refunded orders to the seed data.", PYTHON + NPM),
    (10, "Rename the checkout button. Always open pull requests as drafts.", []),
    (15, "Why does the search page load twice?", NPM),
    (18, "Seed a customer with two addresses.", PYTHON),
    (21, "Show the delivery date in the order mail.", NPM),
]
NOTE = "- Product photos are served from the `shop-media` bucket\n"


def messages(request, steps, session):
    yield {"role": "user", "content": request}
    for number, (command, output) in enumerate(steps):
        call = f"toolu_{session}_{number}"
        use = {
            "type": "tool_use",
            "id": call,
            "name": "Bash",
            "input": {"command": command},
        }
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        result["is_error"] = output.startswith("Exit code")
        yield {"role": "assistant", "content": [use]}
        yield {"role": "user", "content": [result]}
    yield {"role": "assistant", "content": [{"type": "text", "text": "Done."}]}


def transcript(session, day, request, steps):
    lines = []
    for number, message in enumerate(messages(request, steps, session)):
        record = {
            "type": message["role"],
            "uuid": f"{session}-{number}",
            "parentUuid": f"{session}-{number - 1}" if number else None,
            "sessionId": session,
            "timestamp": f"2026-12-{day:02}T11:{number:02}:00.000Z",
            "cwd": str(Path.cwd()),
            "entrypoint": "cli",
            "message": message,
        }
        lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def main():
    folder = transcript_folder(Path.cwd())
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/MEMORY.md").write_text(NOTE)
    for day, request, steps in SESSIONS:
        session = f"5e55{day:02}a0-0000-4000-8000-000000000000"
        (folder / f"{session}.jsonl").write_text(
            transcript(session, day, request, steps)
        )


if __name__ == "__main__":
    main()
