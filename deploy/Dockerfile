# A target for each service. Build from the top of the clone; docs/operations.md explains the arguments.

# Any Debian 12 or later whose python3 is 3.11 and can make virtual environments.
ARG BASE_IMAGE=python:3.11-slim-bookworm
ARG CUDA_IMAGE=nvidia/cuda:13.0.2-devel-ubuntu24.04

FROM ${BASE_IMAGE} AS libraries
# tini passes signals on, and reaps what a killed job leaves behind.
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/lfbench lfbench \
    && python3 -m venv /opt/lfbench
ENV PATH=/opt/lfbench/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/opt/lfbench/constraints.txt
ENV LFBENCH_HOME=/var/lib/lfbench
ENV LFBENCH_KERNELS=/opt/lfbench/kernels
COPY pyproject.toml deploy/constraints.txt deploy/requirements.py deploy/make_secrets.py /opt/lfbench/
# The libraries come before the source, so that a change to lfbench does not fetch them again.
RUN python /opt/lfbench/requirements.py server >/opt/lfbench/server.txt && pip install -r /opt/lfbench/server.txt
WORKDIR /var/lib/lfbench
ENTRYPOINT ["tini", "--"]

FROM libraries AS torch
# The index that holds torch's build for CPUs, or for another CUDA. Without one, pip takes the usual CUDA build.
ARG TORCH_INDEX=
RUN pip install --no-deps ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch torchvision \
    && python /opt/lfbench/requirements.py learned >/opt/lfbench/learned.txt && pip install -r /opt/lfbench/learned.txt

FROM libraries AS wheel
COPY pyproject.toml README.md LICENSE /source/
COPY shared /source/shared
COPY services /source/services
RUN pip wheel --no-deps --wheel-dir /wheel /source

FROM libraries AS classical
COPY --from=wheel /wheel /opt/lfbench/wheel
RUN pip install --no-deps /opt/lfbench/wheel/*.whl && lfbench compile --ship "$LFBENCH_KERNELS"
USER 10001:10001

FROM torch AS learned
COPY --from=wheel /wheel /opt/lfbench/wheel
COPY --from=classical /opt/lfbench/kernels /opt/lfbench/kernels
RUN pip install --no-deps /opt/lfbench/wheel/*.whl && lfbench compile --ship "$LFBENCH_KERNELS"
USER 10001:10001

FROM classical AS encoder
USER 0
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
USER 10001:10001
CMD ["lfbench", "worker", "encoder", "--require-sandbox"]

FROM classical AS scaler
CMD ["lfbench", "worker", "scaler"]

FROM learned AS interpolator
CMD ["lfbench", "worker", "interpolator"]

FROM learned AS scorer
CMD ["lfbench", "worker", "scorer"]

FROM learned AS reconstructor
CMD ["lfbench", "worker", "reconstructor"]

FROM ${CUDA_IMAGE} AS cuda

# From its source gsplat compiles now. From its wheel it would compile in each new container, and need a compiler there.
FROM torch AS gsplat
ARG TORCH_CUDA_ARCH_LIST="7.5 8.0 8.6 9.0+PTX"
COPY --from=cuda /usr/local/cuda/ /usr/local/cuda/
RUN apt-get update && apt-get install -y --no-install-recommends g++ && pip install ninja wheel \
    && pip wheel --no-deps --no-build-isolation --no-binary gsplat --wheel-dir /gsplat gsplat

FROM reconstructor AS reconstructor-gsplat
USER 0
COPY --from=gsplat /gsplat /opt/lfbench/gsplat
RUN pip install /opt/lfbench/gsplat/*.whl
USER 10001:10001

FROM classical AS gateway
EXPOSE 8000
CMD ["lfbench", "serve", "--host", "0.0.0.0"]
