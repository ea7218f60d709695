"""What a new personal store may begin with: a few answers, and the PARA layout."""

from memrato import config
from memrato.memory import layers
from memrato.notebook import inbox
from memrato.project import Place
from memrato.system import files

# Each question, with the section and the opening words of its answer's entry.
INTERVIEW = (
    ("What is your name?", "Who I am", "Name"),
    ("What do you do?", "Who I am", "Work"),
    ("Which languages and tools do you use most?", "How I work", "Usual tools"),
    ("How should an agent talk to you?", "How I work", "Answers"),
    (
        "What should an agent never do without asking?",
        "How I work",
        "Never without asking",
    ),
)
_NOTES = {
    "projects": "Efforts that have an end. One heading each.",
    "areas": "Responsibilities that go on. One heading each.",
    "resources": "Things to look up again.",
    "archive": "What is finished, or no longer looked after.",
}
_FOLDERS = (layers.DAILY, inbox.FOLDER)


def is_unanswered(place: Place) -> bool:
    return not (
        layers.require(place, layers.GLOBAL).read().entries
        or place.config["inject.files"]
    )


def has_para(place: Place) -> bool:
    return any(
        (place.home / name).exists() for stem in _NOTES for name in (stem, f"{stem}.md")
    )


def write_para(place: Place) -> None:
    """Sessions then get the projects, the areas and the latest daily note."""
    for stem, description in _NOTES.items():
        text = f"---\ndescription: {description}\n---\n\n# {stem.title()}\n"
        files.write(place.home / f"{stem}.md", text, private=True)
    for name in _FOLDERS:
        files.write(place.home / name / ".gitkeep", "", private=True)
    shared = place.home / "config.json"
    listed = [*place.config["inject.files"], "projects.md", "areas.md"]
    listed = list(dict.fromkeys(listed))
    # The store's config travels with it, but this machine's list would hide that one.
    if place.config.origins.get("inject.files") == "machine":
        config.store("inject.files", listed, None, "machine")
    else:
        config.store("inject.files", listed, shared, "home")
    config.store("inject.daily_note", True, shared, "home")
