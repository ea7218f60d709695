"""The request: the instructions, then the notes that the model needs to see, within a budget."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from memrato.errors import MemratoError
from memrato.model.exchange import escaped
from memrato.notes import notes
from memrato.project import confined
from memrato.sync import withheld_notes
from memrato.system import clock, files
from memrato.text.markdown.document import Document
from memrato.text.secrets import redact
from memrato.text.strings import one_line, shorten, visible
from memrato.upkeep import catalog, plan, roles
from memrato.upkeep.catalog import Card
from memrato.upkeep.plan import Action
from memrato.upkeep.similar_notes import Similarity
from memrato.upkeep.targets import Side

_LONGEST_PROMPT = 25_000
_SIMILAR = 0.4
_ROLL_UP_DAYS = 30
_MOST_INBOX = 40
_MOST_REVIEWED = 40
_MOST_PAIRS = 5
_MOST_LISTED = 200
_MOST_HEADINGS = 30
# In bytes. Together they keep a request under the 100,000 tokens where the price goes up.
_INBOX_BYTES, _REVIEW_BYTES, _PAIR_BYTES, _MONTH_BYTES, _LIST_BYTES = (
    40_000,
    50_000,
    30_000,
    50_000,
    50_000,
)
_DAILY = re.compile(r"daily/(?:.*/)?(\d{4}-\d\d)-\d\d\.md")


def default_instructions() -> str:
    return Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")


def own_prompt(side: Side) -> Path:
    # The underscore keeps it from being a note, which an agent could write.
    return confined(side.store.folder / "_upkeep-prompt.md", side.store.folder)


def instructions(side: Side) -> str:
    path = own_prompt(side)
    own = redact(visible(files.read_text(path))).strip()
    if len(own) > _LONGEST_PROMPT:
        raise MemratoError(
            f"{path} is over the limit of {_LONGEST_PROMPT:,} characters. Shorten it."
        )
    return own or default_instructions()


def summary_name(month: str) -> str:
    return f"archive/daily/{month}.md"


class Request:
    """`cards` are the notes that are open to upkeep. A plan may use only what the request showed."""

    def __init__(
        self, side: Side, cards: dict[str, Card], undone: list[Action]
    ) -> None:
        self._side, self._cards, self._today = side, cards, clock.now().date()
        self.seen: dict[str, str] = {}
        """The text of each note that the model is told of, as it was then."""
        topics = self._having(*roles.TOPICS)
        self.inbox = self._readable(self._having("inbox")[::-1][:_MOST_INBOX])
        self._review = self._readable(self._for_review())
        loose = {name: cards[name] for name in topics if not roles.is_list(name)}
        alike = Similarity(loose).pairs(_SIMILAR)[:_MOST_PAIRS]
        self.pairs = [pair[:2] for pair in alike if len(self._readable(pair[:2])) == 2]
        self.limit = plan.most_removals(
            len(loose) + sum(map(self._sections, filter(roles.is_list, topics)))
        )
        self.month, self.days = self._oldest_month()
        self.is_empty = not (self.inbox or self._review or self.pairs or self.days)
        self._listed = self._readable(self._destinations(topics))
        self._undone = [action for action in undone if action.source in self.seen]

    def text(self) -> str:
        pair_bytes = _PAIR_BYTES // max(len(self.pairs), 1)
        parts = [
            f"<today>{self._today}</today>\n<limit>{self.limit}</limit>\n",
            _tagged("notes", _fitting(map(self._line, self._listed), _LIST_BYTES)),
            _tagged("inbox", self._notes(self.inbox, _INBOX_BYTES)),
            _tagged("review", self._notes(self._review, _REVIEW_BYTES)),
            *(_tagged("similar", self._notes(pair, pair_bytes)) for pair in self.pairs),
            _tagged(
                "month", self._notes(self.days, _MONTH_BYTES), f' name="{self.month}"'
            ),
            _tagged(
                "undone",
                "".join(f"{_escape(str(action))}\n" for action in self._undone),
            ),
            "Give the plan for this store.",
        ]
        return "\n".join(filter(None, parts))

    def _having(self, *wanted: str) -> list[str]:
        return [name for name, card in self._cards.items() if card.role in wanted]

    def _readable(self, names: Iterable[str]) -> list[str]:
        """Each note is judged again by the very text that will be sent."""
        names = list(names)
        for name in names:
            if name not in self.seen:
                text = files.read_text(self._side.store.folder / name)
                self.seen |= {} if withheld_notes.by_content(text) else {name: text}
        return [name for name in names if name in self.seen]

    def _sections(self, name: str) -> int:
        return (
            len(re.findall(r"(?m)^##+ ", self._public(name)))
            if self._readable([name])
            else 0
        )

    def _for_review(self) -> list[str]:
        """In a large store the window moves on each day, so that every note gets its turn."""
        quiet_days = self._side.settings["stale_days"]
        lists = [
            name for name in self._having("project", "area") if roles.is_list(name)
        ]
        names = self._having("project") + [
            n for n in self._having("area") if self._age(n) >= quiet_days
        ]
        names = [name for name in names if name not in lists]
        lists = list(filter(self._sections, lists))
        start = (
            self._today.toordinal() * _MOST_REVIEWED % len(names)
            if len(names) > _MOST_REVIEWED
            else 0
        )
        return lists + (names[start:] + names[:start])[:_MOST_REVIEWED]

    def _oldest_month(self) -> tuple[str, list[str]]:
        recent = (self._today - timedelta(days=_ROLL_UP_DAYS)).isoformat()[:7]
        months = defaultdict(list)
        for name in self._having("daily"):
            if (day := _DAILY.fullmatch(name)) and day[1] < recent:
                months[day[1]].append(name)
        due = [
            month
            for month in months
            if not (self._side.store.folder / summary_name(month)).exists()
        ]
        return (min(due), self._readable(months[min(due)])) if due else ("", [])

    def _destinations(self, topics: list[str]) -> list[str]:
        """Where text might go: first the notes that resemble the inbox's, then the broad and the recent."""
        ranked = sorted(
            topics,
            key=lambda n: (
                not roles.is_list(n),
                self._cards[n].role == "note",
                self._age(n),
            ),
        )
        if len(topics) > _MOST_LISTED // 4 and self.inbox:
            similarity = Similarity(
                {name: self._cards[name] for name in (*topics, *self.inbox)}
            )
            near = [
                pair.other
                for pair in similarity.related(self.inbox, 0.01)
                if pair.other not in self.inbox
            ]
            ranked = near[: _MOST_LISTED // 2] + ranked
        return list(dict.fromkeys(ranked))[:_MOST_LISTED]

    def _age(self, name: str) -> int:
        return catalog.age(self._cards[name], self._today)

    def _public(self, name: str) -> str:
        return redact(visible(self.seen[name])).strip()

    def _marks(self, name: str) -> list[str]:
        return ["injected"] * (name in self._side.injected)

    def _line(self, name: str) -> str:
        text = self._public(name)
        note = notes.parse(text, Path(name).stem)
        headings = [
            block.text for block in Document(text).blocks if block.level in (2, 3)
        ]
        headings = [
            shorten(heading, 80)
            for heading, count in Counter(headings).items()
            if count == 1
        ]
        about = shorten(f"{note.title}: {note.description}", 160)
        fields = [
            name,
            about,
            "; ".join(headings[:_MOST_HEADINGS]),
            " ".join(self._marks(name)),
        ]
        return _escape(one_line(" | ".join(fields)).rstrip(" |")) + "\n"

    def _notes(self, names: Iterable[str], budget: int) -> str:
        """Short notes are shown whole, and the long ones share what is left."""
        texts = {name: _escape(self._public(name)) for name in names}
        for count, name in enumerate(sorted(texts, key=lambda name: len(texts[name]))):
            texts[name] = _excerpt(texts[name], budget // (len(texts) - count))
            budget -= len(texts[name].encode())
        return "".join(
            f'<note path="{_escape(name)}" date="{self._cards[name].day}"'
            f"{''.join(f' {mark}' for mark in self._marks(name))}>\n{text}\n</note>\n"
            for name, text in texts.items()
        )


def _excerpt(text: str, size: int) -> str:
    """The end is kept as well as the start, since that is where a project says how it ended."""
    if len(data := text.encode()) <= size:
        return text
    return (
        data[: size * 2 // 3] + "\n[…]\n".encode() + data[len(data) - size // 3 :]
    ).decode(errors="ignore")


def _fitting(lines: Iterable[str], budget: int) -> str:
    return "".join(
        line for line in lines if (budget := budget - len(line.encode())) >= 0
    )


def _tagged(tag: str, content: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>\n{content}</{tag}>\n" if content else ""


def _escape(text: str) -> str:
    return escaped(
        text,
        "note",
        "notes",
        "inbox",
        "review",
        "similar",
        "month",
        "undone",
        "today",
        "limit",
    )
