"""The crops and error maps that the report shows."""

import base64
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from lfbench.lightfield.colour import change_depth, to_luma
from lfbench.lightfield.geometry import Index
from lfbench.lightfield.views import Pixels, Views
from lfbench.report.error_scale import ERROR_COLOURS, ERROR_RANGE

_CROP_SIDE = 128
_CONTEXT_SIDE = 384


class Cropper:
    """Cuts the same window from one view of a reference and of its stimuli: the one with the most detail."""

    def __init__(self, reference: Views, index: Index) -> None:
        self._index = index
        self._depth = reference.geometry.bit_depth
        self._view = reference.view(*index)
        luma = to_luma(self._view, self._depth).astype(np.int32)
        self._window = _busiest_window(luma)
        self._luma = luma[self._window]

    def of_reference(self) -> dict[str, str]:
        context = _image(self._view, self._depth)
        rows, columns = self._window
        box = (columns.start, rows.start, columns.stop - 1, rows.stop - 1)
        ImageDraw.Draw(context).rectangle(box, outline="yellow", width=max(context.size) // 150 + 1)
        context.thumbnail((_CONTEXT_SIDE, _CONTEXT_SIDE))
        return {"crop": _url(_image(self._view[self._window], self._depth)), "context": _url(context, "jpeg")}

    def of_stimulus(self, stimulus: Views) -> dict[str, str]:
        crop, depth = stimulus.view(*self._index)[self._window], stimulus.geometry.bit_depth
        error = Image.fromarray(np.minimum(np.abs(to_luma(crop, depth) - self._luma), ERROR_RANGE).astype(np.uint8))
        stops, levels = np.linspace(0, ERROR_RANGE, len(ERROR_COLOURS)), np.arange(ERROR_RANGE + 1)
        palette = np.stack([np.interp(levels, stops, channel) for channel in zip(*ERROR_COLOURS, strict=True)], axis=1)
        error.putpalette(palette.round().astype(np.uint8).tobytes())
        return {"crop": _url(_image(crop, depth)), "error": _url(error)}


def _busiest_window(luma: np.ndarray) -> tuple[slice, slice]:
    height, width = (min(side, _CROP_SIDE) for side in luma.shape)
    detail = np.abs(np.diff(luma, axis=0, prepend=luma[:1])) + np.abs(np.diff(luma, axis=1, prepend=luma[:, :1]))
    windows = (
        (slice(top, top + height), slice(left, left + width))
        for top in range(0, luma.shape[0] - height + 1, _CROP_SIDE // 4)
        for left in range(0, luma.shape[1] - width + 1, _CROP_SIDE // 4)
    )
    return max(windows, key=lambda window: int(detail[window].sum()))


def _image(rgb: Pixels, bit_depth: int) -> Image.Image:
    return Image.fromarray(np.ascontiguousarray(change_depth(rgb, bit_depth, 8)))


def _url(image: Image.Image, kind: str = "png") -> str:
    content = BytesIO()
    image.save(content, kind, quality=90, compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
