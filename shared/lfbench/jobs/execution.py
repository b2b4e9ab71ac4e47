"""Running one job, the same way in a local process as in a lab's worker."""

import platform
import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from lfbench import __version__
from lfbench.codecs.fault import CodecFault
from lfbench.errors import InputError
from lfbench.jobs.messages import Job
from lfbench.jobs.records import Failure, Outcome, Record, record_name
from lfbench.jobs.store import Store, save
from lfbench.metrics.registry import METRICS
from lfbench.registry import Spec, library_version
from lfbench.synthesis.registry import SYNTHESISERS

Handlers = Mapping[str, Callable[[Any, Store], Outcome]]
"""By kind of job. A handler reads its inputs from the store, calls the library and writes its outputs."""

_LIBRARIES = ("av", "numba", "numpy", "opencv-python-headless")


def execute(job: Job, store: Store, handlers: Handlers) -> Failure | None:
    """Run `job` and write its record last. Whatever goes wrong comes back as a value."""
    start = time.perf_counter()
    try:
        outcome = handlers[job.kind](job, store)
        record = Record(outcome=outcome, seconds=time.perf_counter() - start, versions=_versions(job))
        save(store, record_name(job.key), record)
    except CodecFault as fault:
        return Failure(kind=job.kind, cause=str(fault), log=fault.log)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Failure(kind=job.kind, cause=cause, log=traceback.format_exc())
    return None


def _versions(job: Job) -> dict[str, str]:
    versions = {
        "lfbench": __version__,
        "python": platform.python_version(),
        **{name: library_version(name) for name in _LIBRARIES},
    }
    if any("torch" in spec.learned for spec in _methods(job)):
        from lfbench.networks.runtime import device_name

        versions |= {"torch": library_version("torch"), "device": device_name()}
    return versions


def _methods(job: Job) -> list[Spec]:
    if job.kind == "score":
        return [METRICS[metric] for missing in job.stimuli for metric in missing.metrics]
    return [SYNTHESISERS[job.method]] if job.kind == "interpolate" else []
