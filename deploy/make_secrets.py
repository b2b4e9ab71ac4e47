"""Make a lab's passwords and its first lab key. It needs nothing but Python.

Each group holds what one kind of container may know. A file that is named after a setting holds that setting, and a
variable of the same name gives it another value, as for an outside server.
"""

import argparse
import json
import os
import secrets
from pathlib import Path

Groups = dict[str, dict[str, str]]


def generate(domain: str) -> Groups:
    """`domain` follows the name of each server in its address."""
    redis, postgres = secrets.token_hex(24), secrets.token_hex(24)
    return {
        "redis": {"redis.conf": f'requirepass {redis}\nsave ""\n'},
        "postgres": {"password": postgres},
        "gateway": _settings(
            LFBENCH_DATABASE_URL=f"postgresql://lfbench:{postgres}@postgres{domain}:5432/lfbench",
            LFBENCH_LAB_KEY=f"lfb_{secrets.token_urlsafe(32)}",
        ),
        "workers": _settings(
            LFBENCH_REDIS_URL=f"redis://:{redis}@redis{domain}:6379/0",
            LFBENCH_S3_URL=f"http://minio{domain}:9000",
            LFBENCH_S3_ACCESS_KEY=secrets.token_hex(10),
            LFBENCH_S3_SECRET_KEY=secrets.token_hex(20),
        ),
    }


def write_once(folder: Path) -> None:
    """The whole set is kept in one file first, so that a start which is cut short ends with the same passwords."""
    kept = folder / "all" / "secrets.json"
    if not kept.exists():
        _write(kept, json.dumps(generate("")))
    for group, files in json.loads(kept.read_text()).items():
        for name, value in files.items():
            _write(folder / group / name, value)


def for_kubernetes() -> str:
    groups = generate(".lfbench.svc")
    places = [*(("lfbench", group) for group in groups), ("lfbench-encoder", "workers")]
    items = [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"namespace": namespace, "name": group},
            "stringData": groups[group],
        }
        for namespace, group in places
    ]
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2)


def _settings(**generated: str) -> dict[str, str]:
    return {name: os.environ.get(name) or value for name, value in generated.items()}


def _write(path: Path, text: str) -> None:
    """Each container runs as another user, and sees only the volume of its own group."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(".partial")
    with partial.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    partial.chmod(0o644)
    partial.replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--volumes", type=Path, help="write a folder for each group here, keeping earlier values")
    target.add_argument("--kubernetes", action="store_true", help="print Secrets for `kubectl create -f -`")
    arguments = parser.parse_args()
    if arguments.kubernetes:
        print(for_kubernetes())
    else:
        write_once(arguments.volumes)
