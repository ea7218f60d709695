"""The fields that memrato reads in Gemini CLI's records. Others are not decoded."""

from msgspec import Raw, Struct, field

from memrato.transcripts.questions import Question


class GeminiPart(Struct, gc=False):
    text: str = ""
    thought: bool = False


Content = str | list[GeminiPart | str]


class GeminiTodo(Struct, gc=False):
    description: str = ""
    status: str = ""


class GeminiArguments(Struct, gc=False):
    command: str = ""
    file_path: str = ""
    absolute_path: str = ""
    todos: list[GeminiTodo] = []
    questions: list[Question] = []


class Response(Struct, gc=False):
    output: str = ""
    error: str = ""


class FunctionResponse(Struct, gc=False):
    id: str = ""
    response: Response = field(default_factory=Response)


class ResultPart(Struct, gc=False, rename="camel"):
    function_response: FunctionResponse | None = None


class Call(Struct, gc=False, rename="camel"):
    id: str = ""
    name: str = ""
    args: GeminiArguments = field(default_factory=GeminiArguments)
    status: str = ""
    timestamp: str = ""
    result: list[ResultPart] | None = None
    result_display: Raw = Raw()


class GeminiUsage(Struct, gc=False):
    input: int = 0
    output: int = 0
    cached: int = 0
    thoughts: int = 0


class Patch(Struct, gc=False, rename="camel"):
    remove_ids: list[str] = []


class GeminiRecord(Struct, gc=False, rename="camel"):
    """The header, a message, or a change to either."""

    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    summary: str = ""
    messages: "list[GeminiRecord]" = []
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: Content = ""
    display_content: Content = ""
    model: str = ""
    tokens: GeminiUsage | None = None
    tool_calls: list[Call] = []
    update: "GeminiRecord | None" = field(default=None, name="$set")
    patch: Patch | None = field(default=None, name="$patch")
    rewind_to: str = field(default="", name="$rewindTo")
