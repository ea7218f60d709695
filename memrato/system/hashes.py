"""Short hashes, which name stored files and records. A change here would lose them."""


def short_hash(data: str | bytes, digits: int = 16) -> str:
    """The first hex digits of the SHA-256. Pass a path through `os.fsencode`."""
    # It loads OpenSSL, which a search in a project otherwise does without.
    import hashlib

    if isinstance(data, str):
        data = data.encode(errors="surrogateescape")
    return hashlib.sha256(data).hexdigest()[:digits]
