"""API keys."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from lfbench.api.common import Request
from lfbench.jobs.conditions import Name

Role = Literal["lab", "proponent"]


class KeyRequest(Request):
    name: Name = Field(description="Whose key it is.")
    role: Role = "proponent"
    max_open: int = Field(default=5, ge=0, le=10_000, description="How many submissions it may have running at once.")


class Key(BaseModel):
    id: int
    name: str
    role: Role
    max_open: int
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    secret: str = Field(description="Shown this once; the gateway keeps only its hash.")
