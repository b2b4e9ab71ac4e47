# Paths are relative to this file. docs/benchmarks.md describes every key.
scenes:
  flowers: data/flowers
  antinous: data/antinous
  shop: data/shop
conditions:
  x265:      {codec: x265, scan: serpentine, qp: [22, 27, 32, 37]}
  x265+flow: {codec: x265, qp: [22, 27, 32, 37], step: 4, synthesis: flow}
anchor: x265
metrics: [psnr-y, psnr-yuv, ssim]
