"""Conversations from claude.ai: one in a file, or all of an account's export."""

from msgspec import Raw, Struct

from memrato.transcripts.claude_records import Content, texts
from memrato.transcripts.records import decode
from memrato.transcripts.session import Session, Speaker, Turn, derived_id


class _ExportedMessage(Struct):
    uuid: str = ""
    sender: str = ""
    text: str = ""
    content: Content = ""
    created_at: str = ""


class _Conversation(Struct):
    uuid: str = ""
    name: str = ""
    created_at: str = ""
    chat_messages: list[_ExportedMessage] = []


def from_json(data: bytes | Raw) -> Session | None:
    conversation = decode(data, _Conversation)
    return _session(conversation) if conversation and conversation.uuid else None


def _session(conversation: _Conversation) -> Session:
    session = Session(conversation.uuid, "claude_ai", title=conversation.name)
    time = conversation.created_at
    for number, message in enumerate(conversation.chat_messages):
        time = message.created_at or time
        # `text` repeats the blocks, with the model's thinking mixed in.
        text = "\n\n".join(texts(message.content)).strip() or message.text.strip()
        if text:
            key = message.uuid or derived_id(conversation.uuid, number, text)
            speaker: Speaker = "user" if message.sender == "human" else "agent"
            session.turns.append(Turn(key, speaker, text, time))
            session.offset += len(text)
    return session
