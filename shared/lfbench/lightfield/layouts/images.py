"""Single image files: what their headers say, and their exact samples."""

from collections.abc import Callable
from io import BytesIO
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np

from lfbench.errors import InputError
from lfbench.lightfield.layouts.files import File, byte_count, decoding, read_bytes, suffix

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile
    from tifffile import TiffFile, TiffPage

# Room for the most wasteful encoding, a PPM in decimal text, and for metadata.
_MAX_BYTES_A_PIXEL = 32
_MAX_METADATA_BYTES = 2**26
_NETPBM_HEADER_BYTES = 4096


class Header(NamedTuple):
    height: int
    width: int
    peak: int
    alpha: bool = False
    bare_container: bool = False
    """Whether the format leaves open how many of its 16 bits are used."""

    def __str__(self) -> str:
        return f"{self.width}x{self.height} with samples up to {self.peak}"


def read_header(file: File) -> Header:
    with decoding(), file.open("rb") as stream:
        return _format(file).header(stream, byte_count(file))


def read_image(file: File, header: Header) -> np.ndarray:
    """The samples as (height, width, channels)."""
    with decoding():
        limit = _MAX_BYTES_A_PIXEL * header.height * header.width + _MAX_METADATA_BYTES
        image = np.atleast_3d(_format(file).decode(read_bytes(file, limit)))
    if image.shape[:-1] != (header.height, header.width) or image.shape[-1] > 4:
        raise InputError(f"holds samples of the shape {image.shape}, not one image of {header}; replace it")
    return image


def _png_header(stream: IO[bytes], size: int) -> Header:
    from PIL.PngImagePlugin import PngImageFile

    image = PngImageFile(stream)
    deep = ";16" in str(image.tile[0].args)
    return Header(image.height, image.width, 65535 if deep else 255, image.has_transparency_data, deep)


def _png(data: bytes) -> np.ndarray:
    import imagecodecs

    return imagecodecs.png_decode(data)


def _netpbm_header(stream: IO[bytes], size: int) -> Header:
    from netpbmfile import NetpbmFile

    image = NetpbmFile(BytesIO(stream.read(_NETPBM_HEADER_BYTES)))
    if image.dtype.kind != "u":
        raise InputError("holds signed, one-bit or floating-point samples; convert them to unsigned integers")
    needed = image.dataoffset + image.height * image.width * image.depth * image.dtype.itemsize
    if image.magicnumber not in ("P2", "P3") and size < needed:
        raise InputError(f"is truncated: an image of {image.width}x{image.height} takes {needed:,} bytes; replace it")
    return Header(image.height, image.width, image.maxval, image.depth in (2, 4))


def _netpbm(data: bytes) -> np.ndarray:
    from netpbmfile import NetpbmFile

    image = NetpbmFile(BytesIO(data))
    return image.asarray().reshape(image.height, image.width, image.depth)


def _tiff_page(tiff: "TiffFile") -> "TiffPage":
    from tifffile import COMPRESSION, PHOTOMETRIC

    series = tiff.series[0]
    page = series.keyframe
    plain = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) or (
        page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
    )
    if not plain or len(series) > 1 or page.imagedepth > 1 or page.samplesperpixel > 4 or series.dtype.kind != "u":
        raise InputError("is not one grey or RGB image of unsigned integers; convert it to that")
    return page


def _tiff_header(stream: IO[bytes], size: int) -> Header:
    from tifffile import TiffFile

    with TiffFile(stream, name="view.tif", size=size) as tiff:
        page = _tiff_page(tiff)
        bits = page.bitspersample
        return Header(page.imagelength, page.imagewidth, 2**bits - 1, page.samplesperpixel in (2, 4), bits == 16)


def _tiff(data: bytes) -> np.ndarray:
    from tifffile import TiffFile

    with TiffFile(BytesIO(data)) as tiff:
        page = _tiff_page(tiff)
        if any(start + count > len(data) for start, count in zip(page.dataoffsets, page.databytecounts, strict=True)):
            raise InputError("is truncated; get a sound copy")
        image = page.asarray(maxworkers=1)
        return np.moveaxis(image, 0, -1) if page.axes == "SYX" else image


class _Format(NamedTuple):
    header: Callable[[IO[bytes], int], Header]
    decode: Callable[[bytes], np.ndarray]


def _through_pillow(plugin: Callable[[IO[bytes]], "ImageFile"]) -> _Format:
    """An 8-bit format. Its plugin is called directly, since Image.open has a size limit of its own."""

    def header(stream: IO[bytes], size: int) -> Header:
        image = plugin(stream)
        return Header(image.height, image.width, 255, image.mode == "RGBA")

    def decode(data: bytes) -> np.ndarray:
        image = plugin(BytesIO(data))
        return np.asarray(image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGB"))

    return _Format(header, decode)


def _open_jpeg(stream: IO[bytes]) -> "ImageFile":
    from PIL.JpegImagePlugin import JpegImageFile

    return JpegImageFile(stream)


def _open_bmp(stream: IO[bytes]) -> "ImageFile":
    from PIL.BmpImagePlugin import BmpImageFile

    return BmpImageFile(stream)


_FORMATS = {
    ".png": _Format(_png_header, _png),
    **dict.fromkeys((".ppm", ".pgm", ".pnm", ".pgx"), _Format(_netpbm_header, _netpbm)),
    **dict.fromkeys((".tif", ".tiff"), _Format(_tiff_header, _tiff)),
    **dict.fromkeys((".jpg", ".jpeg"), _through_pillow(_open_jpeg)),
    ".bmp": _through_pillow(_open_bmp),
}
IMAGE_SUFFIXES = tuple(name for name in _FORMATS if name != ".pgx")
"""The formats of whole views. A PGX file holds a single plane."""


def _format(file: File) -> _Format:
    return _FORMATS[suffix(file)]
