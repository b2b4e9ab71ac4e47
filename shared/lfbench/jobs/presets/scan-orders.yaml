# The entropy paper's experiment: x265 in four scan orders, against spiral, under PSNR and pLFE.
conditions:
  spiral:     {codec: x265, scan: spiral, qp: [22, 27, 32, 37]}
  zigzag:     {codec: x265, scan: zigzag, qp: [22, 27, 32, 37]}
  serpentine: {codec: x265, scan: serpentine, qp: [22, 27, 32, 37]}
  diagonal:   {codec: x265, scan: diagonal, qp: [22, 27, 32, 37]}
anchor: spiral
metrics: [psnr-y, plfe]
