"""Carrying out a plan on a draft of the store. The model only says where text goes."""

import itertools
import posixpath
import re
from typing import NamedTuple

from memrato.sync import withheld_notes
from memrato.text.markdown import links
from memrato.text.markdown.document import Document
from memrato.upkeep import catalog, move_text, plan, roles
from memrato.upkeep.contexts import UpkeepContext
from memrato.upkeep.draft import DraftStore, Skip
from memrato.upkeep.journal import NoteEdit
from memrato.upkeep.plan import Action
from memrato.upkeep.relink import Relinker
from memrato.upkeep.request import PlanRequest, summary_name

# Additions come first: a note that receives one is still in use, and must not move.
_ORDER = ("file", "merge", "move", "archive", "roll_up")
_NEW_NAME = re.compile(r"(?:\w[\w .,+&'-]*(?<![ .])/)*\w[\w .,+&'-]*\.mdx?")


class AppliedPlan(NamedTuple):
    actions: list[Action]
    skipped: list[Action]
    """The `reason` of each says why it was skipped."""
    edits: list[NoteEdit]


def apply_plan(
    context: UpkeepContext, request: PlanRequest, actions: list[Action]
) -> AppliedPlan:
    """Read the store afresh, since it may have changed while the model was thinking."""
    applier = _Applier(context, request)
    done, skipped = [], []
    for action in sorted(actions, key=lambda action: _ORDER.index(action.action)):
        before = applier.draft.copy()
        try:
            done.append(applier.apply(action))
        except Skip as reason:
            applier.draft = before
            skipped.append(action.with_(reason=str(reason)))
    done += applier.relinker.follow(applier.draft, applier.moves)
    done += applier.relinker.repair_indexes(applier.draft)
    return AppliedPlan(done, skipped, applier.draft.edits())


class _Applier:
    def __init__(self, context: UpkeepContext, request: PlanRequest) -> None:
        self._context, self._request = context, request
        cards = catalog.read(context.store)
        self._open = catalog.open_to_upkeep(context, cards)
        self._received: set[str] = set()
        self.draft = DraftStore(context.store.folder)
        self.relinker = Relinker(context.store.name, cards, self._open)
        self.moves: dict[str, str] = {}

    def apply(self, action: Action) -> Action:
        """Return the action as it was carried out, or raise Skip."""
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
            done = self._move_or_archive(action.with_(heading=""))
        self._received.add(done.target)
        return done

    def _move_or_archive(self, action: Action) -> Action:
        source = Document(self.draft.read(action.source))
        if move_text.is_title(source, action.section):
            action = action.with_(section="")
        if action.action == "archive":
            action = action.with_(target=self._archive_for(action))
        if action.section:
            self._move_section(action)
        else:
            self._move(action)
        return action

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
        text = self._receiving(target, source)
        self.draft.write(target, move_text.merge(text, self._parts(source, target)))
        return self._keep_original(action)

    def _keep_original(self, action: Action) -> Action:
        original = self._free_name(f"archive/{action.source}")
        self._move(action.with_(target=original))
        self.moves[action.source] = action.target
        return action.with_(original=original)

    def _move(self, action: Action) -> None:
        source, target = action.source, action.target
        if source in self._context.injected or roles.is_list(source):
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
        # The two differ in their relative links, which the moved lines must adjust.
        moved, staying = self._parts(source, target), Document(self.draft.read(source))
        heading = staying.heading(action.section)
        moved_heading = moved.heading(action.section)
        is_ambiguous = move_text.is_ambiguous(staying, action.section)
        if not heading or not moved_heading or is_ambiguous:
            raise Skip(f"{source} has no single section of that name")
        _, lines = move_text.cut(moved, moved_heading)
        rest, _ = move_text.cut(staying, heading)
        self.draft.write(
            target, move_text.append(self._receiving(target, source), lines)
        )
        self.draft.reduce(source, rest)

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
        if "archive.md" in self._open:
            return "archive.md"
        return f"archive/{action.source}"

    def _free_name(self, name: str) -> str:
        stem, suffix = posixpath.splitext(name)
        numbered = (f"{stem}-{number}{suffix}" for number in range(2, 100))
        for candidate in itertools.chain([name], numbered):
            if self.draft.is_free(candidate):
                return candidate
        return name

    def _parts(self, source: str, target: str) -> Document:
        """Return the source, with its links as they must be written in the target."""
        return Document(links.carried(self.draft.read(source), source, target))

    def _receiving(self, name: str, source: str) -> str:
        """Return the text of a note that is to be added to: a title, if it is new."""
        if self.draft.is_free(name):
            self._check_new(name)
            stem = posixpath.splitext(posixpath.basename(name))[0]
            title = re.sub(r"[-_]", " ", stem)
            return f"# {title[:1].upper()}{title[1:]}\n"
        role = None
        if name in self._open:
            role = self._open[name].role
        elif name in self._received:
            role = roles.of(name)
        if role not in (*roles.TOPICS, "archive", "daily"):
            raise Skip(f"upkeep does not add to {name}")
        # An agent can write any other note unreviewed, so none may become injected.
        is_the_persons = source in self._context.injected or roles.of(source) == "inbox"
        if (name in self._context.injected or role == "daily") and not is_the_persons:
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
        is_given = name in self._context.injected | self._context.imported
        if not fit or is_given or withheld_notes.by_name(self._context.store, [name]):
            raise Skip(f"upkeep makes no note at {name}")
