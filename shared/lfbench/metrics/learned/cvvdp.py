"""ColorVideoVDP (Mantiuk et al., 2024) from its authors' package, fed the serpentine sweep a view at a time."""

from importlib.resources import files
from threading import RLock
from typing import Any

import pycvvdp
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import Views
from lfbench.metrics.learned.running import as_image, side_by_side
from lfbench.metrics.pair import Fields
from lfbench.networks.runtime import device

_GPU_GIGABYTES = 4
"""Left to itself, the package takes as many frames at once as fill the card."""

# Even a hidden progress bar makes a semaphore, which a job's process would leave behind with a warning.
pycvvdp.cvvdp_metric.tqdm.set_lock(RLock())


def cvvdp(fields: Fields, *, display: str, frame_rate: int) -> list[float]:
    # Naming the package's own settings keeps CVVDP_PATH from changing scores under the same variant.
    settings = [str(files(pycvvdp) / "vvdp_data")]

    def score(distorted: Views) -> float:
        model = pycvvdp.cvvdp(display, config_paths=settings, quiet=True, device=device(), gpu_mem=_GPU_GIGABYTES)
        sweep = _Sweep(fields.reference, distorted, model.display_photometry, frame_rate)
        with _PlanesAsChannels():
            jod, _ = model.predict_video_source(sweep)
        return float(jod)

    geometry = fields.reference.geometry
    return side_by_side(score, fields.stimuli, geometry.height * geometry.width)


class _PlanesAsChannels(TorchFunctionMode):
    """Filter a batch of planes as the channels of one image, which gives the same values.

    The package's pyramid convolves batches of one channel, which oneDNN pads to 8 or 16 at a great cost in memory.
    """

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.conv2d and args[1].shape[:2] == (1, 1):
            planes, kernel = args
            kwargs = (kwargs or {}) | {"groups": len(planes)}
            return function(planes.transpose(0, 1), kernel.repeat(len(planes), 1, 1, 1), **kwargs).transpose(0, 1)
        return function(*args, **kwargs or {})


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
