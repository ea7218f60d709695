import json
from pathlib import Path

import memrato
from memrato.clients import known


def test_each_clients_transcripts_can_be_moved_in_the_config():
    schema = json.loads((Path(memrato.__file__).parent / "schemas/config.json").read_text())
    allowed = schema["properties"]["sources"]["propertyNames"]["enum"]
    assert {transcripts.source for transcripts in known.TRANSCRIPTS} <= set(allowed)
