"""The Compose file as `docker-compose config` resolves it, and what the images are built from."""

import re
import sys
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from deploy.descriptions import DOCKERFILE, ROOT, compose, output
from lfbench.jobs.dispatch import SERVICE_QUEUES
from lfbench_encoder.settings import PREFIX, CodecSettings
from lfbench_gateway.preparing import MigrationSettings

TARGETS = {target: base for base, target in re.findall(r"^FROM (\S+) AS (\S+)$", DOCKERFILE, re.MULTILINE)}


def has_torch(target):
    return target == "torch" or (target in TARGETS and has_torch(TARGETS[target]))


def test_only_the_gateway_is_published_and_all_that_runs_on_is_checked(tmp_path):
    services = compose(tmp_path)
    assert {name: service["ports"][0]["host_ip"] for name, service in services.items() if "ports" in service} == {
        "gateway": "127.0.0.1"
    }
    assert {name for name, service in services.items() if "healthcheck" not in service} == {"secrets", "migrate"}
    assert all(service["read_only"] and service["cap_drop"] == ["ALL"] for service in services.values())
    assert services["minio"]["image"] == "pgsty/silo:RELEASE.2026-11-12T00-00-00Z"
    (profile,) = (option[8:] for option in services["encoder"]["security_opt"] if option.startswith("seccomp="))
    assert (ROOT / profile).is_file()


def test_each_service_has_its_target_and_torch_only_if_it_needs_it(tmp_path):
    services = compose(tmp_path, "deploy/compose.gpu.yml")
    targets = {name: service["build"]["target"] for name, service in services.items() if "build" in service}
    assert set(targets) == {"gateway", *SERVICE_QUEUES} < set(TARGETS)
    assert set(targets.values()) < set(TARGETS)
    with_gpu = {name for name, service in services.items() if "gpus" in service}
    assert (
        {name for name in targets if has_torch(targets[name])}
        == with_gpu
        == {"interpolator", "reconstructor", "scorer"}
    )


def test_outside_servers_stand_in_and_workers_learn_nothing_of_the_database(tmp_path):
    lines = [
        "MINIO_COUNT=0",
        "LFBENCH_S3_URL=https://s3.example.org",
        "LFBENCH_DATABASE_URL=postgresql://db.example.org",
    ]
    (tmp_path / ".env").write_text("\n".join([*lines, "REGISTRY=registry.example.org", "TORCH_INDEX=index"]))
    services = compose(tmp_path)
    assert services["minio"]["scale"] == 0
    assert not [name for name, service in services.items() if "minio" in service.get("depends_on", ())]
    assert services["scorer"]["image"] == "registry.example.org/lfbench-scorer:latest"
    assert services["scorer"]["build"]["args"] == {"TORCH_INDEX": "index"}
    assert services["gateway"]["environment"]["LFBENCH_DATABASE_URL"]
    for worker in map(services.get, SERVICE_QUEUES):
        assert worker["environment"]["LFBENCH_S3_URL"] == "https://s3.example.org"
        assert not worker["environment"]["LFBENCH_DATABASE_URL"]
        assert [volume["source"] for volume in worker["volumes"] if "secrets" in volume["source"]] == [
            "workers-secrets"
        ]
        assert not worker["networks"].keys() & services["postgres"]["networks"].keys()


def test_a_second_start_keeps_the_secrets_and_puts_back_a_lost_one(tmp_path):
    def made():
        output(sys.executable, ROOT / "deploy/make_secrets.py", "--volumes", tmp_path)
        return {path: path.read_text() for path in tmp_path.glob("*/*")}

    first = made()
    (tmp_path / "postgres/password").unlink()
    assert made() == first


def test_the_constraints_pin_every_requirement_to_a_version_that_it_allows():
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)$", (ROOT / "deploy/constraints.txt").read_text(), re.MULTILINE))
    pins = {canonicalize_name(name): version for name, version in pins.items()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    for requirement in map(Requirement, [*project["dependencies"], *extras["server"], *extras["learned"]]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement


def test_the_manual_lists_every_setting():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("operations.md", "sandbox.md"))
    names = [f"LFBENCH_{name}" for name in MigrationSettings.model_fields]
    names += [PREFIX + name for name in CodecSettings.model_fields]
    assert not [name for name in names if f"`{name.upper()}`" not in manual]
