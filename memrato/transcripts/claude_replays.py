"""Find the copy of a conversation that the editor extension writes on reopening it.

The copy follows in the same file, with new record ids and times. Its replies keep their
message ids, and those give it away.
"""

from memrato.transcripts.session import Turn

_Wording = tuple[str, str, str]


class Replays:
    """Collects `copies`, given each record of a reply and each turn between them."""

    def __init__(self) -> None:
        self.copies: list[Turn] = []
        self._answered: set[_Wording] = set()
        # The turns that the conversation ended with. No reply will follow their copies.
        self._unanswered: list[_Wording] = []
        self._yet_to_be_copied: list[_Wording] = []
        self._since_reply: list[Turn] = []
        self._has_new_prompt = False
        self._last_reply = ""
        self._is_replaying = False

    def add_turn(self, turn: Turn, *, is_prompt: bool) -> None:
        self._has_new_prompt |= is_prompt
        if _wording(turn) in self._yet_to_be_copied:
            self._yet_to_be_copied.remove(_wording(turn))
            self.copies.append(turn)
        else:
            self._since_reply.append(turn)

    def add_reply(self, message_id: str, *, is_known: bool) -> None:
        """`is_known` says whether an earlier record had this message id."""
        is_out_of_order = is_known and message_id != self._last_reply
        self._last_reply = message_id
        if not (self._since_reply or self._is_replaying or is_out_of_order):
            return
        if not is_known:
            self._is_replaying = False
            self._unanswered = []
        elif is_out_of_order or self._has_new_prompt:
            # Otherwise it is only the next part of the reply being written.
            self._is_replaying = True
        self._sort_turns_since_reply()
        self._has_new_prompt = False

    def _sort_turns_since_reply(self) -> None:
        for turn in self._since_reply:
            if not self._is_replaying:
                self._answered.add(_wording(turn))
            elif _wording(turn) in self._answered:
                self.copies.append(turn)
            else:
                self._unanswered.append(_wording(turn))
        self._yet_to_be_copied = self._unanswered.copy()
        self._since_reply = []


def _wording(turn: Turn) -> _Wording:
    return turn.speaker, turn.text, turn.tools[0].command if turn.tools else ""
