"""The .ply layout of the 3DGS authors' code, which splat viewers open."""

from typing import BinaryIO

import torch

from lfbench.synthesis.splatting.scene import Gaussians

_HARMONICS = 16
"""Degree 3, which many readers take for granted. The weights that the model lacks are 0."""


def write_ply(gaussians: Gaussians, file: BinaryIO) -> None:
    means, rotations, scales, opacities, harmonics = (tensor.cpu() for tensor in gaussians)
    higher = torch.cat([harmonics[1:], torch.zeros(_HARMONICS - len(harmonics), *harmonics.shape[1:])])
    columns = {
        **dict(zip(("x", "y", "z"), means, strict=True)),
        **dict.fromkeys(("nx", "ny", "nz"), torch.zeros_like(opacities)),
        **_numbered("f_dc", harmonics[0]),
        **_numbered("f_rest", higher.transpose(0, 1).flatten(0, 1)),
        "opacity": opacities.logit(eps=1e-6),
        **_numbered("scale", scales.log()),
        **_numbered("rot", torch.nn.functional.normalize(rotations, dim=0)),
    }
    properties = "".join(f"property float {name}\n" for name in columns)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(opacities)}\n{properties}end_header\n"
    file.write(header.encode())
    file.write(torch.stack(list(columns.values()), dim=1).numpy().astype("<f4", copy=False).data)


def _numbered(name: str, rows: torch.Tensor) -> dict[str, torch.Tensor]:
    return {f"{name}_{number}": row for number, row in enumerate(rows)}
