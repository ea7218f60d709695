import json
from typing import Any

import click

from memrato import config as settings
from memrato import project
from memrato.accounts import backends
from memrato.cli import options, terminal
from memrato.clients.agent_session import in_agent_session
from memrato.config import Config
from memrato.errors import MemratoError
from memrato.project import Place, consent

_NAMING_SCOPES = ("scopes", "stores", "inject.files", "model.projects", "model.scopes")


def _complete_key(
    _context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    return [key for key in settings.definitions() if key.startswith(start)]


def _complete_value(
    context: click.Context, _parameter: click.Parameter, start: str
) -> list[str]:
    schema = settings.definitions().get(context.params["key"], {})
    values = (
        ["true", "false"] if schema.get("type") == "boolean" else schema.get("enum", [])
    )
    return [value for value in values if value.startswith(start)]


_key = click.argument("key", shell_complete=_complete_key)
_shared = click.option(
    "--shared",
    "shared",
    type=click.Choice(["repo", "home"]),
    help="In the project's or the personal store's .memory/config.json, not this machine's file.",
)
_project = click.option(
    "--project",
    "for_project",
    is_flag=True,
    help="model.backend for this project alone.",
)
_scope = click.option(
    "--scope", metavar="NAME", help="model.backend for that scope's projects."
)


@click.group()
def config() -> None:
    """Read and change settings.

    \b
    Examples:
      memrato config list
      memrato config set model.backend rules
      memrato config set model.backend rules --scope work
      memrato config set budget_tokens 6000 --shared repo
    """


@config.command("list")
@options.json
def list_(as_json: bool) -> None:
    """Show every setting, its value and what it means.

    \b
    Example:
      memrato config list --json
    """
    found = _shown_config()
    if as_json:
        terminal.print_json(found.as_file())
        return
    for key, schema in settings.definitions().items():
        origin = f"  (from {found.origins[key]})" if key in found.origins else ""
        click.echo(
            terminal.styled(f"{key} = {json.dumps(found[key], ensure_ascii=False)}")
            + terminal.styled(origin, "accent")
        )
        terminal.say(f"    {schema['description']}", "faint")


@config.command()
@_key
def get(key: str) -> None:
    """Print one setting.

    \b
    Example:
      memrato config get budget_tokens
    """
    value = _shown_config()[_setting(key)]
    if key not in settings.definitions():
        value = value.get(key.partition(".")[2], "")
    terminal.say(
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )


@config.command("set", context_settings={"ignore_unknown_options": True})
@_key
@click.argument("value", shell_complete=_complete_value)
@_shared
@_project
@_scope
def set_(
    key: str, value: str, shared: str | None, for_project: bool, scope: str | None
) -> None:
    """Change one setting. Give a list as JSON, or separated by commas.

    \b
    Examples:
      memrato config set model.daily_calls 50
      memrato config set model.backend rules --project
    """
    if for_project or scope is not None:
        _store_backend(key, value, shared, for_project, scope)
    else:
        _store(key, _parse(value, settings.definitions()[_setting(key)]), shared)


@config.command()
@_key
@_shared
@_project
@_scope
def unset(key: str, shared: str | None, for_project: bool, scope: str | None) -> None:
    """Return one setting to its default.

    \b
    Example:
      memrato config unset model.name
    """
    if for_project or scope is not None:
        _store_backend(key, None, shared, for_project, scope)
    else:
        _store(key, None, shared)


def _shown_config() -> Config:
    """An agent is not shown the settings that name other scopes and their folders."""
    found = _in_effect(project.locate())
    if in_agent_session():
        found.values |= {
            key: settings.definitions()[key]["default"] for key in _NAMING_SCOPES
        }
    return found


def _in_effect(place: Place) -> Config:
    """With the backend that holds here, which may be the project's or the scope's."""
    backend, whose = backends.chosen(place), backends.whose(place)
    if whose != "machine":
        place.config.values["model.backend"], place.config.origins["model.backend"] = (
            backend,
            whose,
        )
    return place.config


def _setting(key: str) -> str:
    """The setting that holds this key, as `sources` holds `sources.codex`."""
    for name in (key, key.partition(".")[0]):
        if name in settings.definitions():
            return name
    near = "".join(
        f" Did you mean {name}?"
        for name in settings.definitions()
        if key.lower() in name
    )
    raise MemratoError(
        f"There is no setting {key!r}.{near} `memrato config list` shows them all."
    )


def _parse(text: str, schema: dict[str, Any]) -> object:
    if schema.get("type") == "string":
        return text
    try:
        return json.loads(text.lower() if schema.get("type") == "boolean" else text)
    except ValueError:
        return (
            [item.strip() for item in text.split(",") if item.strip()]
            if schema.get("type") == "array"
            else text
        )


def _store(key: str, value: object, shared: str | None) -> None:
    place = project.locate(
        despite_problems=True
    )  # This may be the change that mends them.
    path = settings.machine_file()
    if shared == "repo":
        root = place.require_project().root
        path = project.confined(root / project.MEMORY / "config.json", root)
    elif shared == "home":
        path = place.home / "config.json"
    settings.store(key, value, path, shared or "machine")
    terminal.say(f"{'Unset' if value is None else 'Set'} {key} in {path}.")
    place = project.locate(despite_problems=True)
    _warn_if_overridden(place, key, value)
    if key == "budget_tokens" and consent.opted_in_since(place):
        from memrato.wiring import claude_start_hooks

        claude_start_hooks.wire_parts(place)


def _store_backend(
    key: str,
    backend: str | None,
    shared: str | None,
    for_project: bool,
    scope: str | None,
) -> None:
    if key != "model.backend" or shared or (for_project and scope is not None):
        raise click.UsageError(
            "Give --project or --scope, only with model.backend, and without --shared."
        )
    choices = settings.definitions()[key]["enum"]
    if backend is not None and backend not in choices:
        raise MemratoError(
            f"There is no backend {backend!r}. Choose one of {', '.join(choices)}."
        )
    place = project.locate()
    if scope is None:
        backends.set_for_project(place, backend)
    else:
        backends.set_for_scope(place, scope, backend)
    whose = place.identity if scope is None else f"the scope {scope}"
    terminal.say(
        f"{'Unset' if backend is None else 'Set'} {key} for {whose} in {settings.machine_file()}."
    )
    if scope in (None, place.scope):
        _warn_if_overridden(project.locate(), key, backend)


def _warn_if_overridden(place: Place, key: str, value: object) -> None:
    found = _in_effect(place)
    if value is not None and found.values.get(key, value) != value:
        terminal.warn(
            f"Here, the value from the {found.origins.get(key)} config overrides it."
        )
