from tests.machine import write
from tests.remotes import Remote

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def shown(machine, **options):
    return [machine.run(command, code=None, **options).stdout for command in ("status", "doctor")]


def test_what_is_held_back_is_shown_until_it_goes(machine, store):
    write(store / "merge.md", "<<<<<<< HEAD\n")
    write(store / "pay.md", "- Raised <private>walrus</private>\n")
    write(store / "diary.md", "---\nsync: false\n---\n")
    write(store / f"{KEY}.md", "- A\n")
    machine.run("sync")
    machine.run("sync")
    for said in shown(machine):
        assert "merge.md (a conflict marker on line 1)" in said
        assert "pay.md (only its <private> text)" in said
        assert "diary.md (marked local)" in said
        assert "1 file (named after a secret)" in said
        assert KEY not in said

    write(store / "merge.md", "- Resolved\n")
    (store / f"{KEY}.md").unlink()
    machine.run("sync")
    status = machine.json("status", schema="status")
    assert (status["problems"], len(status["kept_here"])) == ([], 2)


def test_the_names_stay_within_their_scope(machine, store):
    employer = Remote(machine, "employer.git")
    machine.configure(scopes={"acme": {"folders": [], "remote": str(employer.path)}})
    write(store / "scopes/acme/merger.md", "<<<<<<< HEAD\n")
    write(store / "local/diagnosis.md", "- A\n")
    machine.run("sync")
    for said in shown(machine):
        assert "sync of acme: 1 file" in said and "merger" not in said
    for said in shown(machine, env={"CLAUDECODE": 1}):
        assert "1 file (marked local)" in said
        assert "acme" not in said and "diagnosis" not in said
