"""Find the second copy of a conversation, which the editor extension writes into its file on reopening it.

The copy has new record ids and times. Its replies keep their message ids, and those give it away.
"""

from memrato.transcripts.session import Turn

_Wording = tuple[str, str, str]


class Replays:
    """Is told of each reply's records, and of the turns between them."""

    def __init__(self) -> None:
        self.copies: list[Turn] = []
        self._answered: set[_Wording] = set()
        # The turns that the conversation ended with. No copied reply will follow their copies.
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
        if (
            not self._since_reply
            and not self._is_replaying
            and (not is_known or message_id == self._last_reply)
        ):
            self._last_reply = message_id
            return
        if not is_known:
            self._is_replaying = False
            self._unanswered = []
        elif message_id != self._last_reply or self._has_new_prompt:
            # Otherwise it is only the next part of the reply being written.
            self._is_replaying = True
        for turn in self._since_reply:
            if not self._is_replaying:
                self._answered.add(_wording(turn))
            elif _wording(turn) in self._answered:
                self.copies.append(turn)
            else:
                self._unanswered.append(_wording(turn))
        self._yet_to_be_copied = self._unanswered.copy()
        self._since_reply, self._has_new_prompt, self._last_reply = (
            [],
            False,
            message_id,
        )


def _wording(turn: Turn) -> _Wording:
    return turn.speaker, turn.text, turn.tools[0].command if turn.tools else ""
