"""Jobs that fill a decoded sparse grid from a model of the scene."""

from lfbench.jobs.execution import Handlers
from lfbench.jobs.synthesising import handle_synthesis

HANDLERS: Handlers = {"reconstruct": handle_synthesis}
