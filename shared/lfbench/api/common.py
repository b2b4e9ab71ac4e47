"""What all resources share."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Item = TypeVar("Item")

SLUG = r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,63}$"
Slug = Annotated[str, StringConstraints(pattern=SLUG)]
ID, DIGEST = r"^[0-9a-f]{32}$", r"^[0-9a-f]{64}$"
"""A name that is part of an address."""


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    next_offset: int | None = Field(description="The offset of the next page; null on the last.")


class FieldError(BaseModel):
    field: str = Field(examples=["conditions.mine.qp"])
    detail: str


class Problem(BaseModel):
    """An error, as RFC 9457 lays it out."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError] = []
