# JPEG Pleno's anchors at its target rates. Give smooth synthetic scenes `bpp: synthetic`.
bpp: lenslet
conditions:
  jpl4d: {codec: jpl4d}
  x265:  {codec: x265, scan: serpentine}
anchor: jpl4d
metrics: [psnr-yuv, psnr-y, ssim]
