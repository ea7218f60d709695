"""How things stand in one place, for `status`."""

from dataclasses import asdict
from typing import Any

from memrato import project
from memrato.accounts import backends
from memrato.learning import jobs, last_run
from memrato.model import ledger
from memrato.project import Place
from memrato.sync import held_back
from memrato.system import cache, locks, notices

Overview = dict[str, Any]
"""As schemas/status.json describes it."""


def of(place: Place) -> Overview:
    def measure() -> Overview:
        from memrato.status import memory_status

        return memory_status.measure(place.folder)

    memory = cache.derived("status", str(place.folder), measure)
    model, spend = backends.usual_model(place), ledger.today()
    waiting, last = jobs.waiting(place), last_run.read(place)
    doubts = [place.doubt] if place.doubt else []
    unsynced = held_back.report(place)
    return {
        "project": str(place.project.root) if place.project else None,
        "scope": place.scope,
        "initialised": project.opted_in_since(place) is not None,
        "budget": place.config["budget_tokens"],
        **memory,
        "jobs": len(waiting),
        "distilling": bool(waiting) and locks.is_locked(jobs.folder(place)),
        "last_distill": last and asdict(last),
        "backend": model.backend,
        "backend_of": backends.whose(place),
        "calls_today": spend.calls,
        "daily_calls": model.daily_calls,
        "cost_today": spend.cost,
        "problems": [
            *doubts,
            *memory["problems"],
            *notices.failures(place.state),
            *jobs.why_held(job.held for job in waiting),
            *unsynced.problems,
        ],
        "kept_here": unsynced.by_choice,
    }
