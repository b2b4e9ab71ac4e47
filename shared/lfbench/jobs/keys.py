"""Names made from content."""

import hashlib

from pydantic_core import to_json


def content_key(*parts: object) -> str:
    """The SHA-256 of `parts` as JSON, in which the order of a mapping's keys counts."""
    return hashlib.sha256(to_json(parts)).hexdigest()
