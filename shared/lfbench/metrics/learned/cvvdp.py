"""ColorVideoVDP (Mantiuk et al., 2024) from its authors' package, fed the serpentine sweep a view at a time."""

from importlib.resources import files
from typing import Any

import pycvvdp
from torch import Tensor

from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import Views
from lfbench.metrics.learned.running import as_image, side_by_side
from lfbench.metrics.pair import Fields
from lfbench.networks.runtime import device

_GPU_GIGABYTES = 4
"""Left to itself, the package takes as many frames at once as fill the card."""


def cvvdp(fields: Fields, *, display: str, frame_rate: int) -> list[float]:
    # Naming the package's own settings keeps CVVDP_PATH from changing scores under the same variant.
    settings = [str(files(pycvvdp) / "vvdp_data")]

    def score(distorted: Views) -> float:
        model = pycvvdp.cvvdp(display, config_paths=settings, quiet=True, device=device(), gpu_mem=_GPU_GIGABYTES)
        jod, _ = model.predict_video_source(_Sweep(fields.reference, distorted, model.display_photometry, frame_rate))
        return float(jod)

    geometry = fields.reference.geometry
    return side_by_side(score, fields.stimuli, geometry.height * geometry.width)


class _Sweep:
    """What the package calls a video source."""

    def __init__(self, reference: Views, distorted: Views, photometry: Any, frame_rate: int) -> None:
        self._reference, self._distorted = reference, distorted
        self._photometry, self._frame_rate = photometry, frame_rate
        self._order = scan_order("serpentine", reference.geometry.rows, reference.geometry.columns)

    def get_video_size(self) -> tuple[int, int, int]:
        return self._reference.geometry.height, self._reference.geometry.width, len(self._order)

    def get_batch_size(self) -> int:
        return 1

    def get_frames_per_second(self) -> int:
        return self._frame_rate

    def get_reference_frame(self, frame: int, device: object, colorspace: str) -> Tensor:
        return self._light(self._reference, frame, colorspace)

    def get_test_frame(self, frame: int, device: object, colorspace: str) -> Tensor:
        return self._light(self._distorted, frame, colorspace)

    def _light(self, source: Views, frame: int, colour_space: str) -> Tensor:
        image = as_image(source, self._order[frame]).contiguous()[:, :, None]
        light: Tensor = self._photometry.source_2_target_colorspace(image, colour_space)
        return light
