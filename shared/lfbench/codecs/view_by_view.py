"""Image codecs on each view alone, through imagecodecs.

A bitstream is one byte of format version, then each view's image file in raster order, behind its length in four
big-endian bytes.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np

from lfbench.codecs.registry import JPEG2000_PSNR, AvifSettings, JpegXlSettings
from lfbench.codecs.spec import Settings
from lfbench.errors import InputError
from lfbench.lightfield.colour import PLANE_DEPTH, change_depth, to_planes, to_rgb
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.views import Pixels, PlacedView, Views
from lfbench.threads import thread_map

_VERSION = b"\x01"
_LENGTH_BYTES = 4
_COMMENT, _START_OF_TILE = b"\xff\x64", b"\xff\x90"
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class _ViewByView(ABC):
    def encode(self, field: Views, knob: str, value: float, bitstream: Path) -> None:
        geometry = field.geometry

        def image(number: int) -> bytes | bytearray:
            view = field.view(*divmod(number, geometry.columns))
            return self._encode_view(view, geometry.bit_depth, self._setting(value, number))

        with bitstream.open("wb") as file:
            file.write(_VERSION)
            for coded in thread_map(image, range(geometry.view_count)):
                file.writelines((len(coded).to_bytes(_LENGTH_BYTES), coded))

    def decode(self, bitstream: Path, geometry: Geometry) -> Iterator[PlacedView]:
        def view(image: bytes) -> Pixels:
            try:
                return self._decode_view(image, geometry)
            except (RuntimeError, ValueError) as error:
                raise InputError(f"the bitstream holds a faulty image ({error}); encode it again") from error

        with bitstream.open("rb") as file:
            yield from zip(geometry.indices(), thread_map(view, _images(file, geometry.view_count)), strict=True)

    def _setting(self, value: float, number: int) -> float:
        """The knob's value for the view that has this number."""
        return value

    @abstractmethod
    def _encode_view(self, view: Pixels, bit_depth: int, value: float) -> bytes | bytearray: ...

    @abstractmethod
    def _decode_view(self, image: bytes, geometry: Geometry) -> Pixels: ...


def _images(file: BinaryIO, count: int) -> Iterator[bytes]:
    if file.read(1) != _VERSION:
        raise InputError("the bitstream is not of this codec, or is of a later lfbench")
    for number in range(count):
        length = int.from_bytes(file.read(_LENGTH_BYTES))
        image = file.read(length)
        if not image or len(image) < length:
            raise InputError(f"the bitstream holds {number} whole images, but the grid has {count} views")
        yield image
    if file.read(1):
        raise InputError(f"the bitstream goes on after the grid's {count} views")


def _as_view(rgb: Pixels, geometry: Geometry) -> Pixels:
    """Decoded 10-bit RGB at the depth of `geometry`."""
    return change_depth(rgb.reshape(geometry.height, geometry.width, 3), PLANE_DEPTH, geometry.bit_depth)


class JpegXl(_ViewByView):
    def __init__(self, settings: JpegXlSettings) -> None:
        self.settings = settings

    def describe(self, knob: str, value: float) -> str:
        return f"{imagecodecs.jpegxl_version()} 10-bit sRGB as XYB, distance={value:.12g} effort={self.settings.effort}"

    def _encode_view(self, view: Pixels, bit_depth: int, value: float) -> bytes | bytearray:
        return imagecodecs.jpegxl_encode(
            change_depth(view, bit_depth, PLANE_DEPTH),
            distance=value,
            effort=self.settings.effort,
            lossless=False,
            photometric="rgb",
            planar=False,
            bitspersample=PLANE_DEPTH,
            usecontainer=False,
            numthreads=1,
        )

    def _decode_view(self, image: bytes, geometry: Geometry) -> Pixels:
        return _as_view(imagecodecs.jpegxl_decode(image, numthreads=1), geometry)


class Jpeg2000(_ViewByView):
    def __init__(self, settings: Settings) -> None:
        """It has none."""

    def describe(self, knob: str, value: float) -> str:
        return f"{imagecodecs.jpeg2k_version()} 10-bit BT.709 limited-range 4:4:4, 9/7 wavelet, psnr={value:.12g}"

    def _encode_view(self, view: Pixels, bit_depth: int, value: float) -> bytes | bytearray:
        """OpenJPEG stops one coding pass short of a PSNR, which can be all of a flat view. With 0 it keeps them all."""
        codestream = imagecodecs.jpeg2k_encode(
            to_planes(view, bit_depth),
            0 if value == JPEG2000_PSNR.finest else value,  # type: ignore[arg-type]  # it does take fractions
            codecformat="j2k",
            planar=True,
            bitspersample=PLANE_DEPTH,
            reversible=False,
            mct=False,
            numthreads=1,
        )
        return _without_comment(bytes(codestream))

    def _decode_view(self, image: bytes, geometry: Geometry) -> Pixels:
        planes = imagecodecs.jpeg2k_decode(image, planar=True, numthreads=1)
        return to_rgb(np.reshape(planes, (3, geometry.height, geometry.width)), geometry.bit_depth)


def _without_comment(codestream: bytes) -> bytes:
    """OpenJPEG signs each main header with 39 bytes, which would be a tenth of a view's bytes at low rates."""
    start, parts = 2, [codestream[:2]]
    while (marker := codestream[start : start + 2]) != _START_OF_TILE:
        end = start + 2 + int.from_bytes(codestream[start + 2 : start + 4])
        if marker != _COMMENT:
            parts.append(codestream[start:end])
        start = end
    return b"".join([*parts, codestream[start:]])


class Avif(_ViewByView):
    def __init__(self, settings: AvifSettings) -> None:
        self.settings = settings

    def describe(self, knob: str, value: float) -> str:
        return (
            f"{imagecodecs.avif_version()} libaom 10-bit BT.709 full-range 4:4:4, "
            f"quality={value:.12g} speed={self.settings.speed}"
        )

    def _setting(self, value: float, number: int) -> float:
        """A step moves the rate by 5 %, so a fraction gives the next step to that share of views, spread evenly."""
        return math.floor(value + number * _GOLDEN_RATIO % 1)

    def _encode_view(self, view: Pixels, bit_depth: int, value: float) -> bytes | bytearray:
        return imagecodecs.avif_encode(
            change_depth(view, bit_depth, PLANE_DEPTH),
            int(value),
            speed=self.settings.speed,
            bitspersample=PLANE_DEPTH,
            pixelformat="yuv444",
            codec="aom",
            primaries=imagecodecs.AVIF.COLOR_PRIMARIES.BT709,
            transfer=imagecodecs.AVIF.TRANSFER_CHARACTERISTICS.SRGB,
            matrix=imagecodecs.AVIF.MATRIX_COEFFICIENTS.BT709,
            numthreads=1,
        )

    def _decode_view(self, image: bytes, geometry: Geometry) -> Pixels:
        return _as_view(imagecodecs.avif_decode(image, numthreads=1), geometry)
