"""Credentials that show what they are. To add a vendor, add a row."""

from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled
from memrato.text.credentials.values import looks_random

# A format starts at a word's start, and holds 16 letters, digits, `_` or `-` in a row.
# Lengths are lower bounds, since vendors lengthen their tokens.
FORMATS = {
    "1Password key": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}|ops_eyJ[\w+/=-]{40,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    "Airtable token": r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
    "Alibaba key": r"LTAI[A-Za-z0-9]{16,}",
    "Anthropic key": r"sk-ant-[\w-]{16,}",
    "Artifactory token": r"(?:AKCp|cmVmd)[A-Za-z0-9]{55,}",
    "Atlassian token": r"AT[AC]TT3[\w=-]{30,}|ATBB[A-Za-z0-9]{28,}",
    "Authress key": r"(?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}"
    r"\.acc[\w-]{11,33}\.[\w+/=-]{30,}",
    "AWS key": r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b",
    "AWS Bedrock key": r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{60,}",
    "AWS session token": r"(?:IQoJb3JpZ2lu|FwoGZXIvYXdz)[A-Za-z0-9+/=]{60,}",
    "Azure secret": r"[\w~.-]{3}\dQ~[\w~.-]{31,34}(?![\w~-])",
    "ClickHouse secret": r"4b1d(?![a-f0-9]{36})[A-Za-z0-9]{38}\b",
    "Clojars token": r"CLOJARS_[a-z0-9]{60}",
    "Cloudflare key": r"v1\.0-[a-f0-9]{24}-[a-f0-9]{100,}",
    "Cloudflare tunnel token": r"eyJhIjoi[A-Za-z0-9+/=]{100,}",
    "Databricks token": r"dapi[a-f0-9]{32}(?:-\d)?",
    "DigitalOcean token": r"do[opr]_v1_[a-f0-9]{40,}",
    "Django key": r"""django-insecure-[^\s"']{30,}""",
    "Docker token": r"dckr_[op]at_[\w-]{20,}",
    "Dropbox token": r"sl\.(?:u\.)?[\w-]{120,}",
    "Duffel token": r"duffel_(?:test|live)_[\w=-]{40,}",
    "Dynatrace token": r"dt0[cs]\d\d\.\w{8,24}\.\w{64}",
    "EasyPost token": r"EZ[AT]K[A-Za-z0-9]{54}",
    "Facebook token": r"EAA[B-Z][A-Za-z0-9]{90,}",
    "Flutterwave key": r"FLWSECK(?:_TEST)?-[\w-]{12,}",
    "Fly.io token": r"fm[12][ar]?_[\w+/=]{60,}",
    "Frame.io token": r"fio-u-[\w=-]{60,}",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{30,}",
    "GitLab token": r"(?:gl(?:pat|ptt|rt|dt|ft|cbt|oas|soat|imt|ffct|agent)-"
    r"|GR1348941)[\w-]{20,}(?:\.\w\w\.?\w{7,9})?",
    "GitLab session": r"_gitlab_session=[a-z0-9]{32}",
    "Google key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}"
    r"|ya29\.[\w.-]{19,}[\w-]|1//0[\w-]{30,}",
    "Grafana token": r"(?:glc_|eyJrIjoi)[A-Za-z0-9+/=]{32,}",
    "Groq key": r"gsk_[A-Za-z0-9]{30,}",
    "Harness token": r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20}",
    "Hugging Face token": r"(?:hf|api_org)_[A-Za-z0-9]{30,}",
    "Infracost token": r"ico-[A-Za-z0-9]{32}\b",
    "JWT": r"eyJ(?<![_-]eyJ)[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+){0,3}",
    "Mailchimp key": r"[a-f0-9]{32}-us\d{1,2}\b",
    "Mailgun key": r"key-[a-f0-9]{32}\b",
    "MaxMind key": r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk",
    "Notion token": r"(?:ntn|secret)_[A-Za-z0-9]{40,}",
    "npm token": r"npm_[A-Za-z0-9]{30,}",
    "NuGet key": r"oy2[a-z0-9]{43}\b",
    "Octopus key": r"API-[A-Z0-9]{26,}",
    "OpenAI key": r"sk-(?:proj|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20}[\w-]*",
    "OpenShift token": r"sha256~[\w-]{43}",
    "Perplexity key": r"pplx-[A-Za-z0-9]{30,}",
    "PlanetScale token": r"pscale_(?:tkn|pw|oauth)_[\w=.-]{32,}",
    "Pulumi token": r"pul-[a-f0-9]{40}",
    "PyPI token": r"pypi-Ag[\w-]{30,}",
    "Replicate token": r"r8_[A-Za-z0-9]{30,}",
    "RubyGems key": r"rubygems_[a-f0-9]{48}",
    "SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "Sentry token": r"sntry[su]_[\w+/=]{30,}",
    "SettleMint token": r"sm_[aps]at_[A-Za-z0-9]{16,}",
    "Shopify token": r"shp(?:at|ss|ca|pa)_[a-fA-F0-9]{32}",
    "Slack token": r"(?:xox[abeoprs]|xoxe\.xox[bp]|xapp)-\d[A-Za-z0-9-]{14,}",
    "Square token": r"sq0(?:atp|csp)-[\w-]{22,}|EAAA[\w-]{60}\b",
    "Stripe key": r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9+/]{16,}",
    "Supabase key": r"sbp_[a-f0-9]{40}",
    "Telegram token": r"\d{8,10}:AA[\w-]{30,}",
    "Terraform token": r"\w{14}\.atlasv1\.[\w=-]{40,}",
    "Twilio key": r"SK[a-fA-F0-9]{32}\b",
    "xAI key": r"xai-[A-Za-z0-9]{30,}",
}
# These could also start an identifier, so they count only before a random part.
PREFIXES = {
    "Adobe secret": r"p8e-",
    "Brevo key": r"x(?:key|smtp)sib-",
    "Buildkite token": r"bkua_",
    "CircleCI token": r"CCI(?:PAT|PRJ)_",
    "Discord token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.",
    "Docker token": r"SWMTKN-1-",
    "Doppler token": r"dp\.(?:pt|st|sa|ct)\.(?:\w{1,30}\.)?",
    "Facebook token": r"\d{15,16}\|",
    "Figma token": r"figd_",
    "Fly.io token": r"fo1_",
    "Grafana token": r"glsa_",
    "Heroku key": r"HRKU-",
    "HubSpot token": r"pat-(?:na|eu)\d-",
    "Intra42 secret": r"s-s4t2(?:ud|af)-",
    "LangSmith key": r"lsv2_",
    "Linear key": r"lin_(?:api|oauth)_",
    "Netlify token": r"nfp_",
    "New Relic key": r"NR(?:AK|II)-",
    "NVIDIA key": r"nvapi-",
    "OpenAI key": r"sk-",
    "Pinecone key": r"pcsk_",
    "PostHog key": r"phx_",
    "Postman key": r"PMAK-",
    "Prefect key": r"pn[ub]_",
    "ReadMe key": r"rdme_",
    "Render key": r"rnd_",
    "Resend key": r"re_",
    "Scalingo token": r"tk-us-",
    "Shippo token": r"shippo_(?:live|test)_",
    "Sonar token": r"sq[upa]_",
    "Sourcegraph token": r"sgp_",
    "Supabase key": r"sb_secret_",
    "Tailscale key": r"tskey-",
    "Tavily key": r"tvly-",
    "Vault token": r"hv[sbr]\.",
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
# A token may follow an escape directly, as in "\nghp_..." or "%3Dghp_...".
_WORD_START = (
    r"(?:\b|(?<=_)|(?<=\\[nrt])|(?<=%[23][0-9A-F])|(?<=/bot)|(?<=\dm))"
    r"(?=[\w~.:/|+-]{16})"
)
_ANY_FORMAT = "|".join(FORMATS.values())
_ANY_PREFIX = "|".join(PREFIXES.values())
_ANY_TOKEN = rf"(?a){_WORD_START}(?:{_ANY_FORMAT}|(?:{_ANY_PREFIX}){_RANDOM})"
_ANY_WEBHOOK = rf"(?a)(?:{'|'.join(WEBHOOKS)})/([\w@/-]{{12,}})"
_BLANKED_OUT = r"(?i:x{12}|\b(?:your|my)[_-]|[_-](?:your[_-]|here$))|EXAMPLE"

_AWS_SECRET = (
    r"(?:(?<![A-Za-z0-9+/])|(?<=\\[nrt]))"
    r"(?![0-9a-f]{40})[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/])"
)
_AWS_SECRET_DISTANCE = 400


def find_vendor_tokens(text: str, start: int, end: int) -> Iterator[Secret]:
    for match in compiled(_ANY_TOKEN).finditer(text, start, end):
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
    # A group for each row would say this too, but slows every search several times.
    rows = list(FORMATS.items())
    rows += [(kind, f"(?:{prefix}){_RANDOM}") for kind, prefix in PREFIXES.items()]
    # The likely rows go first, which saves compiling the others.
    rows.sort(key=lambda row: token[:2] not in row[1])
    return next(
        kind for kind, pattern in rows if compiled(f"(?a){pattern}").match(token)
    )


def _aws_secrets_beside(key_id: Secret, text: str) -> Iterator[Secret]:
    """The secret half of an AWS pair has no prefix: only the id gives it away."""
    start = max(0, key_id.start - _AWS_SECRET_DISTANCE)
    end = key_id.end + _AWS_SECRET_DISTANCE
    for match in compiled(_AWS_SECRET).finditer(text, start, end):
        if looks_random(match[0]):
            yield Secret("AWS secret key", *match.span())
