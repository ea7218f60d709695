import pytest

from tests.machine import write

GLOSSARY = """\
version: 1
entities:
  ledger_service:
    name: Ledger Service
    type: product
    aliases: [ledge, no, "books, the"]
  alone: {name: Alone}
auto_mappings:
  biller: ledger_service
  k8s: kubernetes
"""


@pytest.mark.parametrize("text", [GLOSSARY, "\ufeff" + GLOSSARY.replace("\n", "\r\n")])
def test_aliases_become_glossary_proposals_once(machine, text):
    path = write(machine.home / "glossary.yaml", text)
    assert "books, the" in machine.run("import", path).stdout
    assert [(each["layer"], each["text"]) for each in machine.pending()] == [
        ("glossary", "Ledger Service: ledge, no, biller"),
        ("glossary", "kubernetes: k8s"),
    ]
    assert machine.json("import", path, schema="import")["known"] == 2


@pytest.mark.parametrize("text", ["", "- a list\n", "entities: [\n", "jobs: {}\n"])
def test_other_yaml_is_refused_by_name(machine, text):
    assert "ci.YML" in machine.run("import", write(machine.home / "ci.YML", text), code=1).stderr
