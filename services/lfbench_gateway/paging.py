"""Lists, a page at a time."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lfbench.api.common import Page

Item = TypeVar("Item")


class _Window(BaseModel):
    offset: int = Field(default=0, ge=0, le=2**31 - 1)
    limit: int = Field(default=50, ge=1, le=200)


Window = Annotated[_Window, Query()]


def paged(session: Session, query: Select[Any], window: _Window, convert: Callable[[Any], Item]) -> Page[Item]:
    total = session.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    items = [convert(row) for row in session.scalars(query.offset(window.offset).limit(window.limit)).all()]
    end = window.offset + len(items)
    return Page(items=items, total=total, next_offset=end if end < total else None)
