"""What the Dockerfile, the Compose file and the manifests say, as their own tools read them."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ruamel.yaml import YAML

from servers import DEPLOYMENT_TOOLS, program

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
IMAGE_SETTINGS = dict(re.findall(r"^ENV (LFBENCH_\w+)=(\S+)$", DOCKERFILE, re.MULTILINE))


@dataclass(frozen=True)
class Container:
    command: list[str]
    environment: dict[str, str]
    volumes: dict[str, str]
    """Their names, by where they are mounted."""
    probes: list[list[str]]


def output(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compose(project, *further_files):
    """`project` is the folder whose .env counts, so that a developer's own does not."""
    files = [f"--file={ROOT / file}" for file in ("docker-compose.yml", *further_files)]
    tool = program("docker-compose", DEPLOYMENT_TOOLS)
    text = output(tool, *files, f"--project-directory={project}", "config", "--format=json", env={"HOME": str(project)})
    return json.loads(text)["services"]


@cache
def kustomized(folder):
    return output(program("kubectl", DEPLOYMENT_TOOLS), "kustomize", ROOT / folder)


@cache
def objects(folder):
    return list(YAML(typ="safe").load_all(kustomized(folder)))


def of_kind(folder, kind):
    return {item["metadata"]["name"]: item for item in objects(folder) if item["kind"] == kind}


def workloads(folder):
    return {item["metadata"]["name"]: item for item in objects(folder) if "template" in item.get("spec", {})}


def kubernetes_secrets(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("LFBENCH_")}
    return output(sys.executable, ROOT / "deploy/make_secrets.py", "--kubernetes", env=inherited | settings)


def compose_containers(project):
    def container(name, service):
        volumes = {volume["target"]: volume["source"] for volume in service["volumes"]} | {"/tmp": f"{name}-tmp"}
        kind, *probe = service.get("healthcheck", {}).get("test", [None])
        probes = [probe] if kind == "CMD" else []
        return Container(service.get("command") or [], service.get("environment", {}), volumes, probes)

    return {name: container(name, service) for name, service in compose(project).items()}


def kubernetes_containers():
    maps = of_kind("k8s", "ConfigMap")
    containers = {}
    for name, workload in workloads("k8s").items():
        pod, namespace = workload["spec"]["template"]["spec"], workload["metadata"]["namespace"]
        secrets = {
            one["name"]: f"{namespace}-{one['secret']['secretName']}" for one in pod["volumes"] if "secret" in one
        }
        for spec in (*pod.get("initContainers", ()), *pod["containers"]):
            environment = {}
            for source in spec.get("envFrom", ()):
                environment |= maps[source["configMapRef"]["name"]]["data"]
            environment |= {variable["name"]: variable["value"] for variable in spec.get("env", ())}
            volumes = {
                one["mountPath"]: secrets.get(one["name"], f"{name}-{one['name']}") for one in spec["volumeMounts"]
            }
            probes = [probe["exec"]["command"] for key, probe in spec.items() if "Probe" in key and "exec" in probe]
            key = name if spec["name"] == "main" else spec["name"]
            containers[key] = Container(spec.get("args", []), environment, volumes, probes)
    return containers
