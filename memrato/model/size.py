"""How large a request will be, for telling the person first."""

import json

from memrato.model import call


def overhead(system: str, schema: str) -> int:
    """The bytes that each call sends besides its prompt."""
    request = call.build_request(system, "", schema)
    return len((request.system + request.prompt + json.dumps(request.schema)).encode())
