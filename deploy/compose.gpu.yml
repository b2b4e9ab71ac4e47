# NVIDIA GPUs for the workers that use torch: docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up -d --wait
services:
  interpolator: &with-gpu
    gpus: all
  scorer: *with-gpu
  reconstructor:
    <<: *with-gpu
    build: {target: reconstructor-gsplat}
