from pydantic import SecretStr

from lfbench.jobs.dispatch import Event
from lfbench.jobs.lab.broker import Broker
from lfbench.jobs.lab.settings import LabSettings


def test_a_stalled_worker_leaves_its_successors_lease_alone(redis):
    broker = Broker(LabSettings.model_construct(redis_url=SecretStr(redis.url), lease_seconds=60))
    assert broker.take_lease("job", "successor")
    broker.renew_lease("job", "stalled")
    broker.report(Event(key="job", what="finished", worker="stalled"))
    assert broker.running(["job"]) == {"job"}
    broker.report(Event(key="job", what="finished", worker="successor"))
    assert broker.running(["job"]) == set()
    broker.renew_lease("job", "after a restart of Redis")
    assert not broker.take_lease("job", "another")
    assert len(broker.events(0)) == 2
