"""Running one job, the same way in a local process as in a lab's worker."""

import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from lfbench.codecs.fault import CodecFault
from lfbench.errors import InputError
from lfbench.jobs.messages import Job, SynthesisJob
from lfbench.jobs.provenance import versions
from lfbench.jobs.records import Failure, Outcome, Record, record_name
from lfbench.jobs.store import Store, save
from lfbench.synthesis.registry import SYNTHESISERS

Handlers = Mapping[str, Callable[[Any, Store], Outcome]]
"""By kind of job. A handler reads its inputs from the store, calls the library and writes its outputs."""


def execute(job: Job, store: Store, handlers: Handlers) -> Failure | None:
    """Run `job` and write its record last. Whatever goes wrong comes back as a value."""
    start = time.perf_counter()
    try:
        outcome = handlers[job.kind](job, store)
        method = SYNTHESISERS[job.method] if isinstance(job, SynthesisJob) else None
        record = Record(outcome=outcome, seconds=time.perf_counter() - start, versions=versions(method))
        save(store, record_name(job.key), record)
    except CodecFault as fault:
        return Failure(kind=job.kind, cause=str(fault), log=fault.log)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Failure(kind=job.kind, cause=cause, log=traceback.format_exc())
    return None
