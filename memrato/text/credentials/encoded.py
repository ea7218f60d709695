"""Credentials that base64 hides, as Kubernetes and CI variables store them."""

import binascii
from collections.abc import Iterator

from memrato.text.credentials import Secret, compiled, values

_BASE64 = (
    r"(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{4}){6,}"
    r"(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
)
_NEXT_DOCUMENT = "\n---"
_SECRET_MANIFEST = r"(?m)^ {0,20}kind: Secret$"
_DATA = r"(?m)^( {0,20})(?:data|stringData):\n((?:\1 [^\n]*\n?)+)"
_DATUM = r"""(?m)^ +[\w.-]+: ["']?([^\s"']+)["']?$"""


def decoded_words(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """What each stretch of base64 says if that is text, and where it is."""
    for match in compiled(_BASE64).finditer(text, start, end):
        decoded = binascii.a2b_base64(match[0])
        if decoded.isascii():
            yield decoded.decode(), *match.span()


def find_in_kubernetes_secrets(text: str) -> Iterator[Secret]:
    """Every value of a Secret is one, whatever its key."""
    offset = 0
    for document in text.split(_NEXT_DOCUMENT):
        if compiled(_SECRET_MANIFEST).search(document):
            for start, end in _values_of_manifest(document):
                yield Secret("secret", offset + start, offset + end)
        offset += len(document) + len(_NEXT_DOCUMENT)


def _values_of_manifest(document: str) -> Iterator[tuple[int, int]]:
    for data in compiled(_DATA).finditer(document):
        for datum in compiled(_DATUM).finditer(document, *data.span(2)):
            if values.is_literal(datum[1]) and values.is_unusual(datum[1]):
                yield datum.span(1)
