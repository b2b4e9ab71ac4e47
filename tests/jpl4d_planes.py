"""JPLM's test vectors, and the 4D codec on bare planes of (t, s, component, v, u)."""

import numpy as np

from lfbench.codecs.jpl4d.container import read_codestream
from lfbench.codecs.jpl4d.decoder import decode_planes
from lfbench.codecs.jpl4d.encoder import encode_planes
from lfbench.codecs.jpl4d.plane_file import PlaneFile
from lfbench.codecs.jpl4d.tiling import Tiling

FILE_A = bytes.fromhex(
    "0000000c6a706c200d0a870a00000014667479706a706c20000000006a706c20000000a86a706c66"
    "0000000c6a70706c00010001000000356a706c680000001e6c686472000000020000000200000008"
    "0000000800010a0000000000000f636f6c72010100000000030000005f6a703263ffa0ffa100002b"
    "0000000200000002000000080000000800010a00000001000000020000000200000008000000081e"
    "01ffa412000000a02a09825dbdfe5fc1df6b5ea344992f5987a1ea61542530c57fedf2ff0502ffd9"
)


def vector_a():
    t, s, _, v, u = np.indices((2, 2, 1, 8, 8))
    return 200 + 40 * u + 25 * v + 10 * s + 5 * t + 200 * ((u > 3) & (v > 3))


def vector_b():
    t, s, c, v, u = np.indices((3, 4, 3, 20, 27))
    checks = 300 * ((u + s) // 7 % 2) * ((v + t) // 5 % 2)
    return ((u + s) * (9 + 2 * c) + (v + t) * (14 - 3 * c) + checks + u * v % 7) % 1024


def vector_d():
    i = np.arange(9 * 9 * 32 * 32).reshape(9, 9, 1, 32, 32)
    return (7 * i**2 + 13 * i) % 1021


def encoded(folder, samples, block, smallest, lagrangian):
    rows, columns, components, height, width = samples.shape
    planes = PlaneFile(Tiling((rows, columns, height, width), components, block))
    for index in np.ndindex(rows, columns):
        planes.write_view(*index, samples[index].astype(np.uint16))
    encode_planes(planes, smallest, lagrangian, folder / "planes.jpl")
    return (folder / "planes.jpl").read_bytes()


def decoded(file):
    planes = decode_planes(read_codestream(memoryview(file)))
    rows, columns = planes.tiling.field[:2]
    return np.array([[planes.read_view(row, column) for column in range(columns)] for row in range(rows)], np.int64)
