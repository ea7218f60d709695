import pytest

from memrato.text.similarity import likeness, rewordings


@pytest.mark.parametrize(
    ("old", "reworded", "other"),
    [
        ("Deploys run on Vercel", "Deploys run on Fly.io", "The queue is Redis"),
        ("Тесты запускаем в докере", "Тесты запускаем в подмане", "Секреты не пишем в репозиторий"),
        ("数据库迁移使用脚本", "数据库迁移使用工具", "提交前运行测试"),
    ],
)
def test_a_rewording_is_told_from_another_entry_in_any_script(old, reworded, other):
    assert likeness(old, reworded) > 0.6
    assert likeness(old, other) < 0.3


def test_each_text_is_reworded_once_and_the_closest_pair_goes_first():
    gone = {"a": "tests run on push", "b": "tests run on every push to main"}
    come = {1: "tests run on every push to trunk", 2: "tests run on merge", 3: "use tabs"}
    assert rewordings(gone, come, 0.4) == {1: "b", 2: "a"}
