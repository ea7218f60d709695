import random

import pytest

from memrato.injection.recall import MOST_ENTRIES, build_index, relevant

FACTS = [
    "Deploys run on Fly.io",
    "Stripe webhooks are verified with the signing secret in `billing/verify.py`",
    "The staging database is reset every night, so seed it again before a demo",
    "`retryWithBackoff` gives up after five attempts",
    "数据库迁移使用 alembic，不要手写 SQL",
    "リリース前にスモークテストを実行する",
    "Add new files to the list in the main script",
]
SUBJECTS = ["queue", "ledger", "invoice", "gateway", "thumbnail", "scheduler", "tenant", "audit", "locale"]
LOG = "".join(
    f"12:00:{line % 60} worker-{line} finished batch {line} in {line % 97} ms\n" for line in range(9000)
)


@pytest.fixture(scope="module", params=[0, 200, 2000])
def index(request):
    pick = random.Random(1).sample
    filler = [
        "The {} service owns the {} of each {}".format(*pick(SUBJECTS, 3)) for _ in range(request.param)
    ]
    return build_index(FACTS + filler)


@pytest.mark.parametrize(
    ("prompt", "fact"),
    [
        ("how do we deploy?", 0),
        ("the stripe webhook is rejected, can you find out why", 1),
        ("my rows vanished from the staging db", 2),
        ("how long does the retry backoff go on?", 3),
        ("数据库迁移应该怎么做？", 4),
        ("リリースの前に何をテストすればいい？", 5),
    ],
)
def test_a_prompt_about_an_entry_brings_it_in(index, prompt, fact):
    assert relevant(index, prompt)[0] == fact


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        " \n" * 500,
        "thanks, that works",
        "please fix this file",
        "give the zebra in the banner a thicker stripe and a curly tail",
        "把首页的轮播图换成三张",
        pytest.param(LOG, id="a pasted log"),
    ],
)
def test_other_prompts_bring_nothing(index, prompt):
    assert relevant(index, prompt) == []


@pytest.mark.parametrize("layout", ["{question}\n{log}", "{log}\n{question}"])
def test_a_question_beside_a_long_paste_is_still_heard(index, layout):
    prompt = layout.format(question="Why are the Stripe webhooks not verified?", log=LOG)
    assert relevant(index, prompt) == [1]


def test_only_the_best_few_of_many_matches_are_given():
    texts = [f"Kafka consumers of {subject} events commit offsets by hand" for subject in SUBJECTS]
    index = build_index(texts)
    assert len(relevant(index, "when do the kafka consumers commit offsets?")) == MOST_ENTRIES
    assert relevant(index, "when do the kafka consumers commit audit offsets?")[0] == SUBJECTS.index("audit")


def test_a_weak_match_does_not_ride_along_with_a_strong_one(index):
    assert relevant(index, "are the stripe webhooks verified with the signing secret on staging?") == [1]


@pytest.mark.parametrize(
    ("prompt", "right", "wrong"),
    [
        ("how do I undo a Helm rollout?", "Helm rollout: revert by tag", "Helm rollout: label by tag"),
        ("when does Helm lint the infra?", "Helm lints infrastructure", "Helm lints subscriptions"),
        ("what does --dry-run do in Helm?", "Helm --dry-run is slow", "Helm dry run is slow"),
    ],
    ids=["a related word", "a shortened word", "an exact name"],
)
def test_what_decides_between_two_like_entries(prompt, right, wrong):
    assert relevant(build_index([wrong, right, *FACTS]), prompt)[0] == 1


def test_any_text_gets_a_few_distinct_entries_at_most(index):
    chance = random.Random(2)
    pieces = [*" ".join(FACTS).split(), *"\n\0?_-./`？", "é", "🙂", "--", " " * 400]
    for _ in range(50):
        found = relevant(index, " ".join(chance.choices(pieces, k=chance.choice([1, 5, 80]))))
        assert len(set(found)) == len(found) <= MOST_ENTRIES


@pytest.mark.parametrize("texts", [[], [""], ["the", "✅"]])
def test_a_memory_with_nothing_to_match(texts):
    assert relevant(build_index(texts), "how do we deploy?") == []
