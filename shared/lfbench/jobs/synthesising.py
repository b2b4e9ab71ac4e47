"""The handler that the interpolator and the reconstructor share."""

from lfbench.jobs.messages import SynthesisJob
from lfbench.jobs.records import Outcome
from lfbench.jobs.store import Store
from lfbench.jobs.stored_fields import opened, put_field
from lfbench.synthesis.dense import dense_geometry, dense_views
from lfbench.synthesis.registry import SYNTHESISERS


def handle_synthesis(job: SynthesisJob, store: Store) -> Outcome:
    SYNTHESISERS[job.method].require_variant(job.variant)
    with opened(store, job.sparse) as sparse:
        return Outcome(field=put_field(store, dense_geometry(sparse.geometry), dense_views(sparse, job.method)))
