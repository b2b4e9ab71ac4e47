# The benchmark paper's design: 18 stimuli a scene, from coding, interpolation and 3D Gaussian splatting.
bpp: lenslet
conditions:
  jpl4d:              {codec: jpl4d}
  x265:               {codec: x265, scan: serpentine}
  x265+interpolation: {codec: x265, scan: serpentine, qp: [22, 27, 32, 37], step: 4}
  x265+3dgs:          {codec: x265, scan: serpentine, qp: [22, 27, 32, 37], step: 4, synthesis: 3dgs}
anchor: jpl4d
metrics: [psnr-y, psnr-yuv, ssim, ms-ssim, iw-ssim, vif, fsim, iv-psnr, iv-ssim, vmaf, plfe]
