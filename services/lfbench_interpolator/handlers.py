"""Jobs that fill a decoded sparse grid by interpolation."""

from lfbench.jobs.execution import Handlers
from lfbench.jobs.synthesising import handle_synthesis

HANDLERS: Handlers = {"interpolate": handle_synthesis}
