"""The manifests, before a real API server."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from deploy.descriptions import ROOT, kubernetes_secrets, kustomized, objects, of_kind, workloads
from lfbench.jobs.dispatch import SERVICE_QUEUES
from lfbench_gateway.app import create_app
from lfbench_gateway.settings import GatewaySettings
from servers import Kubernetes

OVERLAYS = [f"k8s/overlays/{path.name}" for path in sorted((ROOT / "k8s/overlays").iterdir())]
SERVERS = {"redis": 6379, "minio": 9000, "postgres": 5432}
KEDA = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "scaledobjects.keda.sh"},
    "spec": {
        "group": "keda.sh",
        "scope": "Namespaced",
        "names": {"kind": "ScaledObject", "plural": "scaledobjects"},
        "versions": [
            {
                "name": "v1alpha1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    server = Kubernetes(tmp_path_factory.mktemp("cluster"))
    try:
        server.etcd.start()
        server.start().ready()
        server.kubectl("apply", "-f", "-", given=json.dumps(KEDA))
        server.kubectl("wait", "--for=condition=established", "crd", "--all")
        server.kubectl("apply", "-k", ROOT / "k8s/base")
        yield server
    finally:
        server.stop()
        server.etcd.stop()


def pod_of(workload, namespace=None):
    """As its controller would make it."""
    template, metadata = workload["spec"]["template"], workload["metadata"]
    claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", ())]
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata
        | {"labels": template["metadata"]["labels"]}
        | ({"namespace": namespace} if namespace else {}),
        "spec": template["spec"] | {"volumes": template["spec"]["volumes"] + volumes},
    }


def try_pods(cluster, pods, status=0):
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": pods})
    return cluster.kubectl("create", "--dry-run=server", "-o", "json", "-f", "-", given=listed, status=status)


@pytest.mark.parametrize("folder", [*OVERLAYS, "k8s"])
def test_it_applies_and_its_pods_are_admitted(cluster, folder):
    cluster.kubectl("delete", "job", "--all", "-n", "lfbench", "--wait=false")
    cluster.kubectl("apply", "--warnings-as-errors", "-f", "-", given=kustomized(folder))
    assert not try_pods(cluster, [pod_of(workload) for workload in workloads(folder).values()]).stderr


def test_the_components_combine(cluster, tmp_path):
    folder = shutil.copytree(ROOT / "k8s", tmp_path / "k8s")
    components = [f"components/{path.name}" for path in (folder / "components").iterdir()]
    file = folder / "kustomization.yaml"
    file.write_text(file.read_text().replace("components: []", f"components: {components}"))
    cluster.kubectl("delete", "job", "--all", "-n", "lfbench", "--wait=false")
    cluster.kubectl("apply", "--dry-run=server", "-f", "-", given=kustomized(folder))
    assert set(of_kind(folder, "ScaledObject")) == set(SERVICE_QUEUES)
    assert not of_kind(folder, "StatefulSet")
    assert set(re.findall(r"image: ([^/\n]+)", kustomized(folder))) == {"registry.example.org"}
    assert kustomized(folder).count("nvidia.com/gpu: 1") == 3


def test_the_encoder_passes_the_restricted_level_but_for_two_settings(cluster):
    encoder = workloads("k8s")["encoder"]
    refusal = try_pods(cluster, [pod_of(encoder, "lfbench")], status=1).stderr.split('"restricted:latest": ')[1]
    assert re.sub(r" \(.*?\)", "", refusal).strip() == "forbidden AppArmor profile, procMount"
    assert json.loads(try_pods(cluster, [pod_of(encoder)]).stdout)["spec"]["hostUsers"] is False
    apart = {name for name, workload in workloads("k8s").items() if workload["metadata"]["namespace"] != "lfbench"}
    assert apart == {"encoder", "encoder-seccomp"}


def test_secrets_are_new_each_time_and_never_replaced(cluster):
    first, second = kubernetes_secrets(), kubernetes_secrets(LFBENCH_S3_URL="https://s3.example.org")
    passwords = re.findall(r"[0-9a-f]{20,}|lfb_[\w-]+", first)
    assert len(set(passwords)) == 5
    assert not [password for password in passwords if password in second]
    assert second.count("https://s3.example.org") == 2
    cluster.kubectl("create", "-f", "-", given=first)
    assert cluster.kubectl("create", "-f", "-", given=second, status=1).stderr.count("already exists") == 5


def test_workers_hand_back_their_jobs_before_they_are_killed():
    for service in SERVICE_QUEUES:
        pod = workloads("k8s")[service]["spec"]["template"]["spec"]
        settings = {variable["name"]: variable["value"] for variable in pod["containers"][0]["env"]}
        assert float(settings["LFBENCH_STOP_SECONDS"]) + 10 <= pod["terminationGracePeriodSeconds"]


def test_keda_watches_each_workers_own_queue():
    for service, scaled in of_kind("k8s/overlays/keda", "ScaledObject").items():
        assert scaled["metadata"]["namespace"] == workloads("k8s")[service]["metadata"]["namespace"]
        assert scaled["spec"]["scaleTargetRef"]["name"] == service
        for trigger in scaled["spec"]["triggers"]:
            assert trigger["metadata"]["valueLocation"].endswith(f'{{queue="{SERVICE_QUEUES[service]}"}}')


def test_the_ingress_passes_all_but_the_metrics_and_the_probes():
    (rule,) = of_kind("k8s", "Ingress")["gateway"]["spec"]["rules"]

    def passes(path):
        return any(
            path == one["path"] or (one["pathType"] == "Prefix" and path.startswith(one["path"].rstrip("/") + "/"))
            for one in rule["http"]["paths"]
        )

    app = create_app(SimpleNamespace(settings=GatewaySettings()))
    paths = {route.path for route in iter_route_contexts(app.routes)}
    assert {path for path in paths if not passes(path)} == {"/healthz", "/metrics", "/readyz"}


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert all(one["operator"] == "In" for one in expressions)
    matched = selector.get("matchLabels", {}).items() <= labels.items()
    return matched and all(labels.get(one["key"]) in one["values"] for one in expressions)


def lets(folder, pod, direction, other, port):
    """Whether the policies on `pod` let a connection pass. `other` is None for an address outside the cluster."""

    def is_other(peer):
        if other is None:
            return False
        own = {"matchLabels": {"kubernetes.io/metadata.name": pod["namespace"]}}
        near = selects(peer.get("namespaceSelector", own), {"kubernetes.io/metadata.name": other["namespace"]})
        return near and selects(peer["podSelector"], other["labels"])

    peers = "to" if direction == "egress" else "from"
    return any(
        port in [one["port"] for one in rule["ports"]] and (peers not in rule or any(map(is_other, rule[peers])))
        for policy in objects(folder)
        if policy["kind"] == "NetworkPolicy" and policy["metadata"]["namespace"] == pod["namespace"]
        if selects(policy["spec"]["podSelector"], pod["labels"])
        for rule in policy["spec"].get(direction, ())
    )


def test_the_network_policies_open_only_what_is_needed():
    needed = {(name, server) for name in ("gateway", "migrate", *SERVICE_QUEUES) for server in ("redis", "minio")}
    needed |= {("gateway", "postgres"), ("migrate", "postgres")}
    pods = {name: pod_of(workload)["metadata"] for name, workload in workloads("k8s").items()}
    ports = {**SERVERS, "gateway": 8000}
    pairs = [(name, server) for name in pods for server in ports]
    out = {(a, b) for a, b in pairs if lets("k8s", pods[a], "egress", pods[b], ports[b])}
    into = {(a, b) for a, b in pairs if lets("k8s", pods[b], "ingress", pods[a], ports[b])}
    assert out == {(a, b) for a, b in into if b != "gateway"} == needed
    assert lets("k8s", pods["gateway"], "ingress", None, 8000)
    assert not [(a, b) for a, b in pairs if lets("k8s", pods[a], "egress", None, ports[b])]
    assert {(a, b) for a, b in pairs if lets("k8s/overlays/outside", pods[a], "egress", None, ports[b])} == needed
