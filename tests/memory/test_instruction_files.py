from memrato.memory.instruction_files import imports_from
from tests.machine import write


def targets(*arguments):
    return [found.target.name for found in imports_from(*arguments)]


def test_imports_are_followed_for_five_hops(tmp_path):
    for number in range(8):
        write(tmp_path / f"{number}.md", f"@{number + 1}.md\n")
    assert targets([tmp_path / "0.md"]) == ["1.md", "2.md", "3.md", "4.md", "5.md"]


def test_any_file_of_a_repository_can_import_but_none_outside_it_is_read(tmp_path):
    root = tmp_path.resolve() / "app"
    write(root / "CLAUDE.md", "@README and @../outside.txt, not `@code.md`\n")
    write(root / "README", "@rules.md @CLAUDE.md\n")
    write(tmp_path / "outside.txt", "@unread.md\n")
    assert targets([root / "CLAUDE.md"], root) == ["README", "outside.txt", "rules.md", "CLAUDE.md"]
    assert "unread.md" not in targets([root / "CLAUDE.md"])
