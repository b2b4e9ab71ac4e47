"""A protocol's leaderboard."""

from pydantic import BaseModel, Field

from lfbench.analysis.bd_table import BdRow


class Summary(BaseModel):
    """How one submitted condition did against the protocol's anchor."""

    condition: str
    verified: bool = Field(description="False if its views came with its bitstreams, and lfbench ran no decoder.")
    complete: bool = Field(description="Whether it meets the protocol's rates on every scene, with a BD-rate.")
    averages: list[BdRow] = Field(description="For each metric, in the protocol's order.")
    by_scene: list[BdRow]
    encode_seconds: float | None = Field(description="The mean wall time for a stimulus.")
    decode_seconds: float | None = Field(description="Likewise, synthesis included.")


class Entry(Summary):
    rank: int | None = Field(description="By the average BD-rate on the first metric, among complete entries.")
    submission: str
    name: str | None
    owner: str
    published: bool = Field(description="If false, only its owner and the lab see it.")


class Leaderboard(BaseModel):
    protocol: str
    anchor: str
    metrics: list[str]
    entries: list[Entry]
