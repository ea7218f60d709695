"""The fields that memrato reads in Gemini CLI's records. All others are skipped undecoded."""

from msgspec import Raw, Struct, field

from memrato.transcripts.questions import Question


class Part(Struct, gc=False):
    text: str = ""
    thought: bool = False


Content = str | list[Part | str]


class Todo(Struct, gc=False):
    description: str = ""
    status: str = ""


class Arguments(Struct, gc=False):
    command: str = ""
    file_path: str = ""
    absolute_path: str = ""
    todos: list[Todo] = []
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
    args: Arguments = field(default_factory=Arguments)
    status: str = ""
    timestamp: str = ""
    result: list[ResultPart] | None = None
    result_display: Raw = Raw()


class Usage(Struct, gc=False):
    input: int = 0
    output: int = 0
    cached: int = 0
    thoughts: int = 0


class Patch(Struct, gc=False, rename="camel"):
    remove_ids: list[str] = []


class Record(Struct, gc=False, rename="camel"):
    """The header, a message, or a change to either."""

    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    summary: str = ""
    messages: "list[Record]" = []
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: Content = ""
    display_content: Content = ""
    model: str = ""
    tokens: Usage | None = None
    tool_calls: list[Call] = []
    update: "Record | None" = field(default=None, name="$set")
    patch: Patch | None = field(default=None, name="$patch")
    rewind_to: str = field(default="", name="$rewindTo")
