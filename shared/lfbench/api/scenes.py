"""Scenes."""

from datetime import datetime

from pydantic import BaseModel, Field

from lfbench.lightfield.geometry import Geometry


class Scene(BaseModel):
    name: str
    hidden: bool = Field(description="Whether its pixels are kept from proponents.")
    geometry: Geometry
    digest: str = Field(description="A hash of the samples. Empty where it is hidden from you.")
    findings: list[str] = Field(description="What was concluded about its files. Empty where it is hidden from you.")
    created_at: datetime
