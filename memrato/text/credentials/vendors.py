"""Credentials that show what they are. To add a vendor, add a row."""

from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled
from memrato.text.credentials.values import looks_random

# A format starts at a word's start, and holds 16 letters, digits, `_` or `-` in a row. Lengths are lower
# bounds, since vendors lengthen their tokens. RANDOM is for a prefix that could also start an identifier.
FORMATS = {
    "1Password key": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}|ops_eyJ[\w+/=-]{40,}",
    "Adobe secret": r"p8e-RANDOM",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    "Airtable token": r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
    "Alibaba key": r"LTAI[A-Za-z0-9]{16,}",
    "Anthropic key": r"sk-ant-[\w-]{16,}",
    "Artifactory token": r"(?:AKCp|cmVmd)[A-Za-z0-9]{55,}",
    "Atlassian token": r"AT[AC]TT3[\w=-]{30,}|ATBB[A-Za-z0-9]{28,}",
    "Authress key": r"(?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}\.acc[\w-]{11,33}\.[\w+/=-]{30,}",
    "AWS key": r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b",
    "AWS Bedrock key": r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{60,}",
    "AWS session token": r"(?:IQoJb3JpZ2lu|FwoGZXIvYXdz)[A-Za-z0-9+/=]{60,}",
    "Azure secret": r"[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~-])",
    "Brevo key": r"x(?:key|smtp)sib-RANDOM",
    "Buildkite token": r"bkua_RANDOM",
    "CircleCI token": r"CCI(?:PAT|PRJ)_RANDOM",
    "ClickHouse secret": r"4b1d(?![a-f0-9]{36})[A-Za-z0-9]{38}\b",
    "Clojars token": r"CLOJARS_[a-z0-9]{60}",
    "Cloudflare key": r"v1\.0-[a-f0-9]{24}-[a-f0-9]{100,}",
    "Cloudflare tunnel token": r"eyJhIjoi[A-Za-z0-9+/=]{100,}",
    "Databricks token": r"dapi[a-f0-9]{32}(?:-\d)?",
    "DigitalOcean token": r"do[opr]_v1_[a-f0-9]{40,}",
    "Discord token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.RANDOM",
    "Django key": r"""django-insecure-[^\s"']{30,}""",
    "Docker token": r"dckr_[op]at_[\w-]{20,}|SWMTKN-1-RANDOM",
    "Doppler token": r"dp\.(?:pt|st|sa|ct)\.(?:\w{1,30}\.)?RANDOM",
    "Dropbox token": r"sl\.(?:u\.)?[\w-]{120,}",
    "Duffel token": r"duffel_(?:test|live)_[\w=-]{40,}",
    "Dynatrace token": r"dt0[cs]\d\d\.\w{8,24}\.\w{64}",
    "EasyPost token": r"EZ[AT]K[A-Za-z0-9]{54}",
    "Facebook token": r"EAA[B-Z][A-Za-z0-9]{90,}|\d{15,16}\|RANDOM",
    "Figma token": r"figd_RANDOM",
    "Flutterwave key": r"FLWSECK(?:_TEST)?-[\w-]{12,}",
    "Fly.io token": r"fo1_RANDOM|fm[12][ar]?_[\w+/=]{60,}",
    "Frame.io token": r"fio-u-[\w=-]{60,}",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{30,}",
    "GitLab token": r"(?:gl(?:pat|ptt|rt|dt|ft|cbt|oas|soat|imt|ffct|agent)-|GR1348941)[\w-]{20,}"
    r"(?:\.\w\w\.?\w{7,9})?",
    "GitLab session": r"_gitlab_session=[a-z0-9]{32}",
    "Google key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{19,}[\w-]|1//0[\w-]{30,}",
    "Grafana token": r"(?:glc_|eyJrIjoi)[A-Za-z0-9+/=]{32,}|glsa_RANDOM",
    "Groq key": r"gsk_[A-Za-z0-9]{30,}",
    "Harness token": r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20}",
    "Heroku key": r"HRKU-RANDOM",
    "HubSpot token": r"pat-(?:na|eu)\d-RANDOM",
    "Hugging Face token": r"(?:hf|api_org)_[A-Za-z0-9]{30,}",
    "Infracost token": r"ico-[A-Za-z0-9]{32}\b",
    "Intra42 secret": r"s-s4t2(?:ud|af)-RANDOM",
    "JWT": r"eyJ(?<![_-]eyJ)[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+){0,3}",
    "LangSmith key": r"lsv2_RANDOM",
    "Linear key": r"lin_(?:api|oauth)_RANDOM",
    "Mailchimp key": r"[a-f0-9]{32}-us\d{1,2}\b",
    "Mailgun key": r"key-[a-f0-9]{32}\b",
    "MaxMind key": r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk",
    "Netlify token": r"nfp_RANDOM",
    "New Relic key": r"NR(?:AK|II)-RANDOM",
    "Notion token": r"(?:ntn|secret)_[A-Za-z0-9]{40,}",
    "npm token": r"npm_[A-Za-z0-9]{30,}",
    "NuGet key": r"oy2[a-z0-9]{43}\b",
    "NVIDIA key": r"nvapi-RANDOM",
    "Octopus key": r"API-[A-Z0-9]{26,}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20}[\w-]*|sk-RANDOM",
    "OpenShift token": r"sha256~[\w-]{43}",
    "Perplexity key": r"pplx-[A-Za-z0-9]{30,}",
    "Pinecone key": r"pcsk_RANDOM",
    "PlanetScale token": r"pscale_(?:tkn|pw|oauth)_[\w=.-]{32,}",
    "PostHog key": r"phx_RANDOM",
    "Postman key": r"PMAK-RANDOM",
    "Prefect key": r"pn[ub]_RANDOM",
    "Pulumi token": r"pul-[a-f0-9]{40}",
    "PyPI token": r"pypi-Ag[\w-]{30,}",
    "ReadMe key": r"rdme_RANDOM",
    "Render key": r"rnd_RANDOM",
    "Replicate token": r"r8_[A-Za-z0-9]{30,}",
    "Resend key": r"re_RANDOM",
    "RubyGems key": r"rubygems_[a-f0-9]{48}",
    "Scalingo token": r"tk-us-RANDOM",
    "SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "Sentry token": r"sntry[su]_[\w+/=]{30,}",
    "SettleMint token": r"sm_[aps]at_[A-Za-z0-9]{16,}",
    "Shippo token": r"shippo_(?:live|test)_RANDOM",
    "Shopify token": r"shp(?:at|ss|ca|pa)_[a-fA-F0-9]{32}",
    "Slack token": r"(?:xox[abeoprs]|xoxe\.xox[bp]|xapp)-\d[A-Za-z0-9-]{14,}",
    "Sonar token": r"sq[upa]_RANDOM",
    "Sourcegraph token": r"sgp_RANDOM",
    "Square token": r"sq0(?:atp|csp)-[\w-]{22,}|EAAA[\w-]{60}\b",
    "Stripe key": r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9+/]{16,}",
    "Supabase key": r"sbp_[a-f0-9]{40}|sb_secret_RANDOM",
    "Tailscale key": r"tskey-RANDOM",
    "Tavily key": r"tvly-RANDOM",
    "Telegram token": r"\d{8,10}:AA[\w-]{30,}",
    "Terraform token": r"\w{14}\.atlasv1\.[\w=-]{40,}",
    "Twilio key": r"SK[a-fA-F0-9]{32}\b",
    "Vault token": r"hv[sbr]\.RANDOM",
    "xAI key": r"xai-[A-Za-z0-9]{30,}",
}
# An address that is itself the credential. What follows it is removed.
WEBHOOKS = (
    r"hooks\.slack\.com/(?:services|workflows|triggers)",
    r"discord(?:app)?\.com/api/(?:v\d+/)?webhooks",
    r"\.office\.com/webhook(?:b2)?",
    r"hooks\.zapier\.com/hooks/catch",
    r"/open-apis/bot/v2/hook",
)

# Letters, capitals and digits that alternate as they do in no name.
_SCRAMBLED = (
    r"\d[A-Za-z]{1,6}\d|[a-z][A-Z]{1,3}\d|[a-z][A-Z][a-z]?[A-Z]|\d[a-z]{1,3}[A-Z]"
)
_RANDOM = rf"(?=[\w-]{{0,40}}?(?:{_SCRAMBLED}))[\w-]{{20,}}"
_PATTERNS = {
    kind: pattern.replace("RANDOM", _RANDOM) for kind, pattern in FORMATS.items()
}
# A token may follow an escape directly, as in "\nghp_..." or "%3Dghp_...".
_WORD_START = r"(?:\b|(?<=_)|(?<=\\[nrt])|(?<=%[23][0-9A-F])|(?<=/bot)|(?<=\dm))(?=[\w~.:/|+-]{16})"
_ANY_FORMAT = rf"(?a){_WORD_START}(?:{'|'.join(_PATTERNS.values())})"
_ANY_WEBHOOK = rf"(?a)(?:{'|'.join(WEBHOOKS)})/([\w@/-]{{12,}})"
_BLANKED_OUT = r"(?i:x{12}|\b(?:your|my)[_-]|[_-](?:your[_-]|here$))|EXAMPLE"

_AWS_SECRET = r"(?:(?<![A-Za-z0-9+/])|(?<=\\[nrt]))(?![0-9a-f]{40})[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/])"
_AWS_SECRET_REACH = 400


def find_vendor_tokens(text: str, start: int, end: int) -> Iterator[Secret]:
    for match in compiled(_ANY_FORMAT).finditer(text, start, end):
        if compiled(_BLANKED_OUT).search(match[0]):
            continue
        token = Secret(_kind_of(match[0]), *match.span())
        yield token
        if token.kind == "AWS key":
            yield from _aws_secrets_beside(token, text)
    if "hook" in text[start:end]:
        for match in compiled(_ANY_WEBHOOK).finditer(text, start, end):
            if not compiled(_BLANKED_OUT).search(match[1]):
                yield Secret("webhook", *match.span(1))


def _kind_of(token: str) -> str:
    # A group for each row would say this too, but makes every search several times slower.
    # The likely rows go first, which saves compiling the others.
    rows = sorted(_PATTERNS.items(), key=lambda row: token[:2] not in row[1])
    return next(
        kind for kind, pattern in rows if compiled(f"(?a){pattern}").match(token)
    )


def _aws_secrets_beside(key_id: Secret, text: str) -> Iterator[Secret]:
    """The secret half of the pair has no prefix, so only the id's presence gives it away."""
    start, end = (
        max(0, key_id.start - _AWS_SECRET_REACH),
        key_id.end + _AWS_SECRET_REACH,
    )
    for match in compiled(_AWS_SECRET).finditer(text, start, end):
        if looks_random(match[0]):
            yield Secret("AWS secret key", *match.span())
