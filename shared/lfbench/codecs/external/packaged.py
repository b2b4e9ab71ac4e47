"""The part of a package that one recipe needs, with its files named by hash."""

from pydantic import BaseModel, ConfigDict

from lfbench.codecs.external.manifest import Program
from lfbench.codecs.spec import CodecSpec, Settings


class Promise(BaseModel):
    """What an encoder said that its bitstream decodes to. A program chose it, so it stays out of results."""

    model_config = ConfigDict(frozen=True)

    samples: str | None = None
    """A hash of the encoder's reconstruction."""
    checksum: str | None = None
    """The SHA-256 of the decoder's files, end to end."""


class Packaged(BaseModel):
    model_config = ConfigDict(frozen=True)

    program: Program
    code: str | None = None
    """The files that the programs see."""
    bitstream: str | None = None
    """One that came ready."""
    views: str | None = None
    """Its decoded views, if they came in place of a decoder."""
    promise: Promise = Promise()

    @property
    def spec(self) -> CodecSpec:
        control = self.program.rate_control
        return CodecSpec(
            id="package",
            description=self.program.form.description,
            target="lfbench.codecs.external.codec:ExternalCodec",
            version=1,
            settings=Settings,
            knobs=(control.knob,),
            rate_control=control,
            suffix=".bin",
        )
