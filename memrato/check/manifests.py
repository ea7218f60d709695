"""What the files that describe a project declare: scripts, targets, dependencies and versions."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, Literal

from memrato.text.strings import BOM

Kind = Literal["script", "make", "just", "dependency", "runtime"]
Name = tuple[Kind, str]
Declared = Iterator[tuple[Kind, str, str]]
"""Each with what it stands for: a command, or a range of versions."""

FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|_*fixtures_*|testdata|examples?|templates?|\.?venv)/"
)
"""Folders whose files say nothing about the project itself."""

_REQUIREMENT = re.compile(
    r"\s*([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?=[=<>~!(;@#\\]|$)\(?([^;#)\\]*)"
)
_RULE = r"(?m)^({})[ \t]*::?(?!:?=)(.*(?:\n[ \t].*)*)"
_ALIASES = {
    "nodejs": "node",
    "golang": "go",
    "postgresql": "postgres",
    "mongodb": "mongo",
}


def is_manifest(path: str) -> bool:
    return bool(path.endswith(_ENDINGS) and _ANY.search(path)) and not FOREIGN.search(
        path
    )


def declarations(path: str, text: str) -> list[tuple[Kind, str, str]] | None:
    """None if the file cannot be understood."""
    read = next(
        read
        for pattern, read in _READERS.items()
        if re.search(rf"(?:^|/)(?:{pattern})$", path)
    )
    try:
        found = (
            list(read(text.removeprefix(BOM).replace("\r\n", "\n")))
            if text.strip()
            else []
        )
    except (ValueError, AttributeError, TypeError, RecursionError):
        return None
    return [
        (
            kind,
            package_key(name) if kind in ("dependency", "runtime") else name,
            str(meaning).strip(),
        )
        for kind, name, meaning in found
    ]


def package_key(name: str) -> str:
    """The same for `Next.js` and `next`, or `PyYAML` and `pyyaml`."""
    key = name.lower().replace("_", "-").removesuffix(".js")
    return _ALIASES.get(key, key)


def _package_json(text: str) -> Declared:
    package = json.loads(text)
    yield from (
        ("script", name, command)
        for name, command in package.get("scripts", {}).items()
    )
    for group, members in package.items():
        if group.lower().endswith("dependencies") or group in (
            "require",
            "require-dev",
        ):
            yield from _table(members) if isinstance(members, dict) else ()
    for group in ("engines", "volta"):
        yield from (
            ("runtime", name, versions)
            for name, versions in dict(package.get(group, {})).items()
        )
    manager, _, version = package.get("packageManager", "").partition("@")
    if manager:
        yield "runtime", manager, version


def _pyproject(text: str) -> Declared:
    settings = _toml(text)
    project = settings.get("project", {})
    yield "runtime", "python", project.get("requires-python", "")
    yield from _requirements(
        "\n".join(settings.get("build-system", {}).get("requires", []))
    )
    yield from _dependency_groups(settings, "")
    tools = settings.get("tool", {})
    for tasks in (
        tools.get("poe", {}).get("tasks", {}),
        tools.get("pdm", {}).get("scripts", {}),
    ):
        yield from (("script", name, command) for name, command in tasks.items())
    for scripts in (
        project.get("scripts", {}),
        tools.get("poetry", {}).get("scripts", {}),
    ):
        yield from (("script", name, command) for name, command in scripts.items())


def _cargo(text: str) -> Declared:
    settings = _toml(text)
    for package in (
        settings.get("package", {}),
        settings.get("workspace", {}).get("package", {}),
    ):
        if isinstance(version := package.get("rust-version"), str):
            yield "runtime", "rust", f">={version}"
    yield from _dependency_groups(settings, "^")


def _pipfile(text: str) -> Declared:
    settings = _toml(text)
    yield "runtime", "python", settings.get("requires", {}).get("python_version", "")
    yield from _table(settings.get("packages", {}) | settings.get("dev-packages", {}))


def _dependency_groups(
    table: dict[str, Any], operator: str, inside: bool = False
) -> Declared:
    """From every table or list that is named for dependencies, at any depth."""
    for key, value in table.items():
        grouping = key in ("optional-dependencies", "dependency-groups")
        listing = inside or key.endswith("dependencies")
        if isinstance(value, list) and listing:
            yield from _requirements(
                "\n".join(item for item in value if isinstance(item, str))
            )
        elif isinstance(value, dict) and listing and not grouping:
            yield from _table(value, operator)
        elif isinstance(value, dict):
            yield from _dependency_groups(value, operator, grouping)


def _table(members: dict[str, Any], operator: str = "") -> Declared:
    for name, value in members.items():
        versions = str(value.get("version", "") if isinstance(value, dict) else value)
        kind: Kind = "runtime" if name in ("python", "php") else "dependency"
        yield kind, name, operator * versions[:1].isdigit() + versions


def _requirements(text: str) -> Declared:
    found = filter(None, map(_REQUIREMENT.match, text.split("\n")))
    yield from (("dependency", requirement[1], requirement[2]) for requirement in found)


def _go_mod(text: str) -> Declared:
    yield from (
        ("runtime", "go", f">={version}")
        for version in re.findall(r"(?m)^go (\S+)", text)
    )
    for module, version in re.findall(
        r"(?m)^(?:require)?[ \t]+(\S+\.\S+) (v\S+)[ \t]*$", text
    ):
        yield "dependency", module, version
        yield "dependency", re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2], version


def _gemfile(text: str) -> Declared:
    line = r"""(?m)^[ \t]*(?:ruby|gem\W+([\w.-]+)['"],?)((?: *['"][^'"]*['"],?)*)"""
    for name, versions in re.findall(line, text):
        yield (
            "dependency" if name else "runtime",
            name or "ruby",
            re.sub("['\"]", "", versions),
        )


def _makefile(text: str) -> Declared:
    text = text.replace("\\\n", " ")
    variables = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?+]*=(.*)", text))
    for targets, recipe in re.findall(_RULE.format(r"[^\s:=#][^:=#\n]*"), text):
        expanded = re.sub(
            r"\$[({](\w+)[)}]", lambda variable: variables.get(variable[1], ""), targets
        )
        yield from (("make", target, recipe) for target in expanded.split())


def _justfile(text: str) -> Declared:
    for head, recipe in re.findall(_RULE.format(r"@?[A-Za-z_][^:\n]*"), text):
        yield "just", head.lstrip("@").split()[0], recipe
    yield from (
        ("just", alias, "") for alias in re.findall(r"(?m)^alias +([\w-]+)", text)
    )


def _images(text: str) -> Declared:
    for name, tag in re.findall(
        r"(?im)^[ \t]*(?:FROM|image:) +[\"']?(?:\S+/)?([\w.-]+):(\d[\d.]*)", text
    ):
        yield "runtime", name, tag


def _tool_versions(text: str) -> Declared:
    yield from (
        ("runtime", name, version)
        for name, version in re.findall(r"(?m)^([\w-]+) +(\S+)", text)
    )


def _version_of(runtime: str) -> Callable[[str], Declared]:
    return lambda text: (("runtime", runtime, version) for version in text.split())


def _toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads(text)


_READERS: dict[str, Callable[[str], Declared]] = {
    r"package\.json|composer\.json": _package_json,
    r"pyproject\.toml": _pyproject,
    r"Cargo\.toml": _cargo,
    r"Pipfile": _pipfile,
    r"[\w.-]*requirements[\w.-]*(?:/[\w.-]+)?\.(?:txt|in)": _requirements,
    r"go\.mod": _go_mod,
    r"Gemfile": _gemfile,
    r"(?:GNUm|M|m)akefile|[^/]+\.mk": _makefile,
    r"\.?[Jj]ustfile|[^/]+\.just": _justfile,
    r"Dockerfile|(?:docker-)?compose[\w.-]*\.ya?ml": _images,
    r"\.tool-versions": _tool_versions,
    r"\.nvmrc|\.node-version": _version_of("node"),
    r"\.python-version": _version_of("python"),
    r"\.ruby-version": _version_of("ruby"),
}
_ANY = re.compile(rf"(?:^|/)(?:{'|'.join(_READERS)})$")
# Asked first, because the pattern is too slow for every path of a large repository.
_ENDINGS = (
    "json",
    "toml",
    "file",
    ".txt",
    ".in",
    ".mod",
    ".mk",
    ".just",
    "ml",
    "version",
    "versions",
    "rc",
)
