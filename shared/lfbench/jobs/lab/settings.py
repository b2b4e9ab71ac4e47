"""The settings that the gateway and the workers share. Each is LFBENCH_<NAME>; see docs/operations.md."""

import os
from pathlib import Path
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from lfbench.errors import InputError
from lfbench.home import home_folder


class LabSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LFBENCH_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=home_folder)
    redis_url: SecretStr | None = None
    s3_url: HttpUrl | None = None
    s3_bucket: str = Field(default="lfbench", pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$")
    s3_region: str = "us-east-1"
    s3_access_key: str | None = None
    s3_secret_key: SecretStr | None = None
    cache_gib: float = Field(default=20, gt=0)
    lease_seconds: float = Field(default=20, ge=1, le=3600)
    stop_seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @classmethod
    def from_environment(cls) -> Self:
        """A setting with no variable may be a file of that name, in one of the folders that LFBENCH_SECRETS lists."""
        folders = [folder for folder in os.environ.get("LFBENCH_SECRETS", "").split(os.pathsep) if folder]
        if absent := [folder for folder in folders if not Path(folder).is_dir()]:
            raise InputError(f"LFBENCH_SECRETS: {absent[0]} is not a folder; mount the secrets there")
        try:
            return cls(_secrets_dir=folders or None)
        except ValidationError as error:
            # The values are left out, since some are secrets.
            faults = (
                "".join(f"LFBENCH_{str(name).upper()}: " for name in fault["loc"])
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            )
            raise InputError("; ".join(faults)) from None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("redis_url")
    @classmethod
    def _is_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("it must start with redis:// or rediss://")
        return url

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.s3_url and not (self.s3_access_key and self.s3_secret_key):
            raise ValueError("LFBENCH_S3_URL needs LFBENCH_S3_ACCESS_KEY and LFBENCH_S3_SECRET_KEY")
        if bool(self.redis_url) != bool(self.s3_url):
            raise ValueError("set both LFBENCH_REDIS_URL and LFBENCH_S3_URL, or neither")
        return self
