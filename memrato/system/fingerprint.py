"""Telling one account from another without keeping a credential.

A fingerprint holds a digest of each setting that decides where Claude Code sends a
request, and who pays. The start and end hooks take one, so this imports nothing that
they lack.
"""

import os

from memrato.system import inputs

TYPE_CHECKING = False  # As in `typing`, which is too slow for a hook to import.
if TYPE_CHECKING:
    from collections.abc import Mapping

Fingerprint = dict[str, str]
"""Digests by the name of the variable or setting. One that is not set has ""."""

KEY = "ANTHROPIC_API_KEY"
ENDPOINT = "ANTHROPIC_BASE_URL"
CLIENT_HOME = "CLAUDE_CONFIG_DIR"
LOGIN = "login"
DEFAULT_ENDPOINT = "https://api.anthropic.com"
TOKENS = ("ANTHROPIC_AUTH_TOKEN", "apiKeyHelper")
CLOUD_SWITCHES = tuple(
    f"CLAUDE_CODE_USE_{cloud}"
    for cloud in (
        "BEDROCK",
        "VERTEX",
        "FOUNDRY",
        "MANTLE",
        "ANTHROPIC_AWS",
        "ANTHROPIC_GOOGLE_CLOUD",
    )
)
# Other programs use these too, so they count only while one of the switches is on.
_CLOUD_VARIABLES = (
    "AWS_PROFILE",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
    "AWS_CONFIG_FILE",
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_ROLE_ARN",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_ENDPOINT_URL",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_PROJECT",
    "GCLOUD_PROJECT",
    "CLOUDSDK_CONFIG",
    "CLOUD_ML_REGION",
    "AZURE_TENANT_ID",
    "AZURE_CLIENT_ID",
    "AZURE_CLIENT_SECRET",
    "AZURE_CONFIG_DIR",
    *(
        f"CLAUDE_CODE_SKIP_{cloud}_AUTH"
        for cloud in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE")
    ),
)
_CLIENT_VARIABLES = (
    CLIENT_HOME,
    "CLAUDE_SECURESTORAGE_CONFIG_DIR",
    "CLAUDE_CODE_USE_GATEWAY",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
)
_NAMED_VARIABLES = frozenset((*CLOUD_SWITCHES, *_CLOUD_VARIABLES, *_CLIENT_VARIABLES))
_OFF = ("0", "false", "no", "off")
# The client remembers a declined key by this many of its last characters.
_KEY_TAIL = 20


def is_account_variable(name: str) -> bool:
    """Whether the variable decides the account. An unknown ANTHROPIC_ one does."""
    if name.startswith("ANTHROPIC_"):
        return "MODEL" not in name and name not in ("ANTHROPIC_BETAS", "ANTHROPIC_LOG")
    return name in _NAMED_VARIABLES


def digest(name: str, value: str) -> str:
    """Empty for a value that means the same as none."""
    value = value.strip()
    if name == ENDPOINT:
        value = "" if value.rstrip("/") == DEFAULT_ENDPOINT else value.rstrip("/")
    elif name == CLIENT_HOME and value:
        value = os.path.realpath(value)
        if value == os.path.realpath(os.path.expanduser("~/.claude")):
            value = ""
    elif name in CLOUD_SWITCHES and value.lower() in _OFF:
        value = ""
    return inputs.digest(value.encode(errors="replace")).hex()[:16] if value else ""


def of_variables(variables: "Mapping[str, str]") -> Fingerprint:
    return {
        name: digest(name, variables[name])
        for name in variables
        if is_account_variable(name)
    }


def of_session(settings: Fingerprint, project_variables: list[str]) -> set[str]:
    """Return the account of the session that runs this hook, as `NAME=DIGEST` words.

    There are two if the project's settings set a variable that the session lacks,
    since we cannot know which of them the client went by.
    """
    state = client_state()
    variables = of_variables(os.environ)
    accounts = [variables | settings | {LOGIN: login(state)}]
    if project_variables:
        seen = {name: variables.get(name, "") for name in project_variables}
        accounts.append(accounts[0] | seen)
    # A headless session uses even a key that the person has declined.
    is_headless = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    if not is_headless and is_declined(os.environ.get(KEY, ""), state):
        for account in accounts:
            account[KEY] = ""
    return {as_words(in_effect(account)) for account in accounts}


def in_effect(found: Fingerprint) -> Fingerprint:
    """Without what the client would not use, such as a login beside a key."""
    kept = {name: value for name, value in sorted(found.items()) if value}
    if not any(name in kept for name in CLOUD_SWITCHES):
        kept = {
            name: value for name, value in kept.items() if name not in _CLOUD_VARIABLES
        }
    if any(name in kept for name in (KEY, *TOKENS, *CLOUD_SWITCHES)):
        kept.pop(LOGIN, None)
    return kept


def as_words(found: Fingerprint) -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(found.items()))


def client_state() -> bytes:
    """The client's `.claude.json`, unparsed, since it can be large."""
    try:
        folder = os.environ.get(CLIENT_HOME) or os.path.expanduser("~")
        with open(os.path.join(folder, ".claude.json"), "rb") as file:
            return file.read()
    except OSError:
        return b""


def login(state: bytes) -> str:
    """A digest of who is logged in, and to which organisation."""
    start = state.find(b'"oauthAccount"')
    return owner(state, start) if start >= 0 else ""


def owner(record: bytes, start: int = 0) -> str:
    """A digest of the login in the client's state or in a transcript's record."""
    account = text_field(record, "accountUuid", start)
    organization = text_field(record, "organizationUuid", start)
    return digest(LOGIN, account + organization)


def is_declined(key: str, state: bytes) -> bool:
    answers = state.find(b'"customApiKeyResponses"') if key.strip() else -1
    if answers < 0:
        return False
    start = state.find(b'"rejected"', answers, state.find(b"}", answers))
    if start < 0:
        return False
    rejected = state[start : state.find(b"]", start)]
    return b'"%b"' % os.fsencode(key.strip()[-_KEY_TAIL:]) in rejected


def text_field(record: bytes, name: str, start: int = 0) -> str:
    """The first value of this name in some JSON, if a string, with its escapes."""
    label = b'"%b"' % name.encode()
    at = record.find(label, start)
    opening = record.find(b'"', at + len(label))
    if at < 0 or opening < 0 or record[at + len(label) : opening].strip() != b":":
        return ""
    return record[opening + 1 : record.find(b'"', opening + 1)].decode(errors="replace")
