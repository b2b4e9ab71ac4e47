"""From a protocol and a proponent's conditions to a plan, by the same code as a local run."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from lfbench.api.protocols import ProtocolRequest
from lfbench.errors import InputError, about, unknown
from lfbench.jobs.conditions import DEFAULT_INTERPOLATOR, Condition
from lfbench.jobs.packages import Package
from lfbench.jobs.plan import Plan, PlannedScene, check_steps, make_plan
from lfbench_gateway.database.tables import PackageRow, SceneRow
from lfbench_gateway.problems import ProblemError, blaming


def own_packages(session: Session, key_id: int, part: str, conditions: Mapping[str, Condition]) -> dict[str, Package]:
    """The packages that `conditions` name, by digest. Knowing the digest of another's does not give its use."""
    rows = {row.digest: row for row in session.scalars(select(PackageRow).filter_by(key_id=key_id))}
    packages = {}
    for name, condition in conditions.items():
        if condition.package in rows:
            packages[condition.package] = Package.model_validate(rows[condition.package].package)
        elif condition.package:
            raise ProblemError(422, "you have no package with this digest; upload it first", f"{part}.{name}.package")
    return packages


def plan_for(
    session: Session,
    protocol: ProtocolRequest,
    submitted: Mapping[str, Condition],
    packages: Mapping[str, Package],
    max_stimuli: int,
) -> Plan:
    """The anchors and the `submitted` conditions, all at the protocol's tolerance. Faults are answered with 422."""
    scenes = _scenes(session, protocol)
    if protocol.anchor is not None and protocol.anchor not in protocol.anchors:
        raise ProblemError(422, str(unknown("anchor", protocol.anchor, protocol.anchors)), "anchor")
    for name in submitted:
        if name in protocol.anchors:
            raise ProblemError(422, "one of the protocol's anchors has this name; choose another", f"conditions.{name}")
    stimuli = 0
    for part, given in (("anchors", protocol.anchors), ("conditions", submitted)):
        for name, condition in given.items():
            with blaming(part), about(f"{part}.{name}"):
                stimuli += _checked_count(name, condition, scenes)
            if stimuli > max_stimuli:
                raise ProblemError(422, f"they make more than the limit of {max_stimuli:,} stimuli", part)
    conditions = {
        name: condition.model_copy(update={"tolerance": protocol.tolerance})
        for name, condition in {**protocol.anchors, **submitted}.items()
    }
    with blaming("conditions"):
        return make_plan(
            list(scenes.values()), conditions, protocol.anchor, protocol.metrics, protocol.pooling, packages
        )


def _scenes(session: Session, protocol: ProtocolRequest) -> dict[str, PlannedScene]:
    rows = {row.name: row for row in session.scalars(select(SceneRow).where(SceneRow.name.in_(protocol.scenes)))}
    for name in protocol.scenes:
        if name not in rows:
            raise ProblemError(422, "there is no such scene; upload it first", f"scenes.{name}")
    for name in protocol.interpolators:
        if name not in protocol.scenes:
            raise ProblemError(422, str(unknown("scene", name, protocol.scenes)), "interpolators")
    return {
        name: PlannedScene.model_validate(
            rows[name].planned
            | {"ladder": ladder or protocol.bpp, "interpolator": protocol.interpolators.get(name, DEFAULT_INTERPOLATOR)}
        )
        for name, ladder in protocol.scenes.items()
    }


def _checked_count(name: str, condition: Condition, scenes: Mapping[str, PlannedScene]) -> int:
    if condition.tolerance is not None:
        raise InputError("the protocol sets the tolerance; leave it out")
    count = 0
    for scene in condition.scenes or scenes:
        if scene not in scenes:
            raise unknown("scene", scene, scenes)
        check_steps(scene, scenes[scene].field.geometry, {name: condition})
        with about(f"on the scene {scene}"):
            count += len(condition.rates(scenes[scene].ladder)[1])
    return count
