"""Carrying out a plan on a draft of the store. The model chose where; here the text is moved."""

import itertools
import posixpath
import re
from typing import NamedTuple

from memrato.sync import withheld_notes
from memrato.text.markdown import links
from memrato.text.markdown.document import Document
from memrato.upkeep import catalog, move_text, plan, roles
from memrato.upkeep.draft import Draft, Skip
from memrato.upkeep.journal import Edit
from memrato.upkeep.plan import Action
from memrato.upkeep.relink import Relinker
from memrato.upkeep.request import Request, summary_name
from memrato.upkeep.targets import Side

# Additions come first: a note that receives one is still in use, and then does not move.
_ORDER = ("file", "merge", "move", "archive", "roll_up")
_NEW_NAME = re.compile(r"(?:\w[\w .,+&'-]*(?<![ .])/)*\w[\w .,+&'-]*\.mdx?")


class Organised(NamedTuple):
    actions: list[Action]
    skipped: list[Action]
    """The `reason` of each says why it was skipped."""
    edits: list[Edit]


def organise(side: Side, request: Request, actions: list[Action]) -> Organised:
    """The store is read afresh, since it may have changed while the model was thinking."""
    organiser = _Organiser(side, request)
    done, skipped = [], []
    for action in sorted(actions, key=lambda action: _ORDER.index(action.action)):
        before = organiser.draft.copy()
        try:
            done.append(organiser.apply(action))
        except Skip as reason:
            organiser.draft = before
            skipped.append(action.with_(reason=str(reason)))
    done += organiser.relinker.follow(organiser.draft, organiser.moves)
    done += organiser.relinker.repair_index(organiser.draft)
    return Organised(done, skipped, organiser.draft.edits())


class _Organiser:
    def __init__(self, side: Side, request: Request) -> None:
        self._side, self._request = side, request
        cards = catalog.read(side.store)
        self._open = catalog.open_to_upkeep(side, cards)
        self._received: set[str] = set()
        self.draft = Draft(side.store.folder)
        self.relinker = Relinker(side.store.name, cards, self._open)
        self.moves: dict[str, str] = {}

    def apply(self, action: Action) -> Action:
        """Returns it as it was carried out."""
        if action.action == "roll_up":
            return self._roll_up(action)
        action = action.with_(
            source=plan.with_suffix(action.source),
            target=plan.with_suffix(action.target),
        )
        self._check_source(
            action.source, ("inbox",) if action.action == "file" else roles.TOPICS
        )
        if action.action == "file":
            done = self._file(action.with_(section=""))
        elif action.action == "merge":
            done = self._merge(action.with_(section="", heading=""))
        else:
            if move_text.is_title(
                Document(self.draft.read(action.source)), action.section
            ):
                action = action.with_(section="")
            target = (
                self._archive_for(action)
                if action.action == "archive"
                else action.target
            )
            done = action.with_(target=target, heading="")
            (self._move_section if action.section else self._move)(done)
        self._received.add(done.target)
        return done

    def _file(self, action: Action) -> Action:
        source, target = action.source, action.target
        if self.draft.is_free(target) and not action.heading:
            self._move(action)
            return action.with_(heading="")
        lines = move_text.body(self._parts(source, target))
        if not lines:
            raise Skip("it is empty")
        text = self._receiving(target, source)
        if move_text.is_ambiguous(Document(text), action.heading):
            raise Skip(f"{target} has several headings of that name")
        self.draft.write(target, move_text.paste(text, action.heading, lines))
        return self._keep_original(action)

    def _merge(self, action: Action) -> Action:
        source, target = action.source, action.target
        if not {(source, target), (target, source)} & set(self._request.pairs):
            raise Skip("the two notes were not shown as a similar pair")
        self._check_source(target, roles.TOPICS)
        self.draft.write(
            target,
            move_text.merge(
                self._receiving(target, source), self._parts(source, target)
            ),
        )
        return self._keep_original(action)

    def _keep_original(self, action: Action) -> Action:
        original = self._free_name(f"archive/{action.source}")
        self._move(action.with_(target=original))
        self.moves[action.source] = action.target
        return action.with_(original=original)

    def _move(self, action: Action) -> None:
        source, target = action.source, action.target
        if source in self._side.injected or roles.is_list(source):
            raise Skip(f"{source} keeps its path")
        if source in self._received:
            raise Skip("text was added to it in this run")
        self._check_new(target)
        if self.relinker.is_held_in_place(source, target):
            raise Skip("a note that upkeep does not change links to it")
        self.draft.rename(source, target)
        self.moves[source] = target

    def _move_section(self, action: Action) -> None:
        source, target = action.source, action.target
        if target == source or target in self.draft.reduced:
            raise Skip(f"{target} gives up text in this run")
        moved, document = self._parts(source, target), Document(self.draft.read(source))
        heading, twin = document.heading(action.section), moved.heading(action.section)
        if not (heading and twin) or move_text.is_ambiguous(document, action.section):
            raise Skip(f"{source} has no single section of that name")
        self.draft.write(
            target,
            move_text.append(
                self._receiving(target, source), move_text.cut(moved, twin)[1]
            ),
        )
        self.draft.reduce(source, move_text.cut(document, heading)[0])

    def _roll_up(self, action: Action) -> Action:
        month, target = self._request.month, summary_name(self._request.month)
        if action.source != month or not action.summary:
            raise Skip("it is not a summary of the month that was shown")
        for day in self._request.days:
            self._check_source(day, ("daily",))
        self._check_new(target)
        days = [
            f"[{posixpath.basename(day)[:10]}]({links.written(day, target)})"
            for day in self._request.days
        ]
        lines = [f"# {month}", "", "A model's summary of the month's daily notes.", ""]
        lines += [
            *(f"- {line}" for line in action.summary),
            "",
            f"Days: {', '.join(days)}",
            "",
        ]
        self.draft.write(target, "\n".join(lines))
        return Action("roll_up", month, target, reason=action.reason)

    def _archive_for(self, action: Action) -> str:
        if not action.section:
            return self._free_name(f"archive/{action.source}")
        return (
            "archive.md" if "archive.md" in self._open else f"archive/{action.source}"
        )

    def _free_name(self, name: str) -> str:
        stem, suffix = posixpath.splitext(name)
        numbered = (f"{stem}-{number}{suffix}" for number in range(2, 100))
        return next(filter(self.draft.is_free, itertools.chain([name], numbered)), name)

    def _parts(self, source: str, target: str) -> Document:
        """The source, ready for parts of it to be put in the target."""
        return Document(links.carried(self.draft.read(source), source, target))

    def _receiving(self, name: str, source: str) -> str:
        """The text of a note that is about to be added to; just a title if it is new."""
        if self.draft.is_free(name):
            self._check_new(name)
            title = re.sub(
                r"[-_]", " ", posixpath.splitext(posixpath.basename(name))[0]
            )
            return f"# {title[:1].upper()}{title[1:]}\n"
        role = (
            self._open[name].role
            if name in self._open
            else name in self._received and roles.of(name)
        )
        if role not in (*roles.TOPICS, "archive", "daily"):
            raise Skip(f"upkeep does not add to {name}")
        # An agent can write any note but these, and no review stands in between.
        is_the_persons = source in self._side.injected or roles.of(source) == "inbox"
        if (name in self._side.injected or role == "daily") and not is_the_persons:
            raise Skip(f"sessions get {name}, so only inbox notes may go there")
        return self.draft.read(name)

    def _check_source(self, name: str, allowed: tuple[str, ...]) -> None:
        if name not in self._request.seen:
            raise Skip(f"{name} is not among the notes that upkeep may change")
        if (
            name not in self._open
            or self.draft.stored(name) != self._request.seen[name]
        ):
            raise Skip(f"{name} was edited meanwhile")
        if self._open[name].role not in allowed:
            raise Skip("that action is not for this kind of note")

    def _check_new(self, name: str) -> None:
        role = roles.of(name)
        if not self.draft.is_free(name):
            raise Skip(f"{name} exists already" if name else "it has no target")
        fit = role == "archive" or (role in roles.TOPICS and _NEW_NAME.fullmatch(name))
        is_given = name in self._side.injected | self._side.imported
        if not fit or is_given or withheld_notes.by_name(self._side.store, [name]):
            raise Skip(f"upkeep makes no note at {name}")
