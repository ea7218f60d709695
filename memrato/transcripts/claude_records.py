"""The fields that memrato reads in Claude Code's records. All others are skipped undecoded."""

from msgspec import Raw, Struct, field

from memrato.transcripts.questions import Question


class Todo(Struct, gc=False):
    content: str = ""
    status: str = ""


class Annotation(Struct, gc=False):
    notes: str = ""


class Outcome(Struct, gc=False):
    """What the client records of a dialog. Answers and annotations are by the question's text."""

    questions: list[Question] = []
    answers: dict[str, str | list[str]] = {}
    annotations: dict[str, Annotation] = {}
    plan: str = ""


class ToolInput(Struct, gc=False):
    command: str = ""
    file_path: str = ""
    notebook_path: str = ""
    todos: list[Todo] | None = None
    subject: str = ""
    status: str = ""
    task_id: str | int = field(default="", name="taskId")
    questions: list[Question] | None = None
    plan: str = ""


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: ToolInput | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()


Content = str | list[Block | str]


class Usage(Struct, gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    type: str = ""
    iterations: "list[Usage] | None" = None


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: Content = ""
    usage: Usage | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: Content = ""
    command_mode: str = "prompt"
    is_meta: bool = False
    origin: Origin | None = None


class Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = ""
    session_id: str = ""
    agent_id: str = ""
    timestamp: str = ""
    cwd: str = ""
    git_branch: str = ""
    entrypoint: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    origin: Origin | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    user_feedback: str = ""
    tool_use_result: Raw = Raw()
    plan_content: str = ""
    operation: str = ""
    content: Content | None = None
    reason: str = ""
    summary: str = ""
    leaf_uuid: str = ""
    ai_title: str = ""
    custom_title: str = ""


def texts(content: Content) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [
        b if isinstance(b, str) else b.text
        for b in content
        if isinstance(b, str) or b.type == "text"
    ]
