from memrato.system import git
from memrato.system.one_look import one_look


def test_the_disk_is_remembered_during_one_look_and_no_longer(machine):
    folder = machine.home / "app"
    with one_look():
        assert git.find_repository(folder) is None
        machine.repo("app", init=False)
        assert git.find_repository(folder) is None

    assert git.find_repository(folder).root == folder
    with one_look():
        assert git.find_repository(folder).root == folder
