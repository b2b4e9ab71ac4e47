"""`lfbench keys`, `lfbench scenes` and `lfbench protocols`."""

from pathlib import Path
from typing import Annotated

import typer

from lfbench.errors import invalid
from lfbench_cli.parameters import AsJson, Reading, Source, with_read_options
from lfbench_cli.printing import print_json
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect, print_list, with_packages_uploaded

keys = typer.Typer(name="keys", help="Issue and revoke a lab's API keys.", no_args_is_help=True)
scenes = typer.Typer(name="scenes", help="Upload, list and fetch a lab's scenes.", no_args_is_help=True)
protocols = typer.Typer(name="protocols", help="Define and list a lab's protocols.", no_args_is_help=True)


@keys.command("create")
def create_key(
    name: Annotated[str, typer.Argument(help="Whose key it is.")],
    role: Annotated[str, typer.Option(help="proponent or lab.")] = "proponent",
    max_open: Annotated[int, typer.Option(help="How many submissions it may have running at once.")] = 5,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Print a new key, which is never shown again."""
    from pydantic import ValidationError

    from lfbench.api.keys import KeyRequest

    try:
        request = KeyRequest.model_validate({"name": name, "role": role, "max_open": max_open})
    except ValidationError as error:
        raise invalid(error) from error
    with connect(url) as client:
        key = client.create_key(request)
    typer.echo(key.model_dump_json(indent=2) if as_json else key.secret)


@keys.command("list")
def list_keys(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    with connect(url) as client:
        print_list(client.keys(), ("id", "name", "role", "max_open", "revoked_at"), as_json)


@keys.command("revoke")
def revoke_key(key_id: Annotated[int, typer.Argument(metavar="ID")], url: Url = DEFAULT_URL) -> None:
    """Stop a key from working."""
    with connect(url) as client:
        client.revoke_key(key_id)


@scenes.command("upload")
@with_read_options
def upload_scene(
    name: Annotated[str, typer.Argument(help="The scene's name: letters, digits and ._+-")],
    path: Source,
    hidden: Annotated[bool, typer.Option("--hidden", help="Keep its pixels from proponents.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Upload a light field."""
    with connect(url) as client:
        scene = client.upload_scene(name, path, hidden=hidden, **reading)
    lines = [f"{scene.name}: {scene.geometry}", *(f"- {finding}" for finding in scene.findings)]
    typer.echo(scene.model_dump_json(indent=2) if as_json else "\n".join(lines))


@scenes.command("list")
def list_scenes(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List the scenes."""
    with connect(url) as client:
        print_list(client.scenes(), ("name", "geometry", "hidden"), as_json)


@scenes.command("download")
def download_scene(
    name: str, out: Annotated[Path, typer.Argument(help="A .zip file.")], url: Url = DEFAULT_URL
) -> None:
    """Fetch a scene as a zip of JPEG Pleno PPM files."""
    with connect(url) as client:
        client.download_scene(name, out)


@scenes.command("delete")
def delete_scene(name: str, url: Url = DEFAULT_URL) -> None:
    """Delete a scene that no protocol uses."""
    with connect(url) as client:
        client.delete_scene(name)


@protocols.command("create")
def create_protocol(
    file: Annotated[Path, typer.Argument(help="A protocol, in YAML.")], url: Url = DEFAULT_URL, as_json: AsJson = False
) -> None:
    """Define a protocol, which then never changes."""
    from lfbench.api.protocols import ProtocolRequest
    from lfbench.jobs.yaml_file import read_yaml

    request = read_yaml(file, ProtocolRequest)
    with connect(url) as client:
        anchors = with_packages_uploaded(client, request.anchors, file.parent)
        protocol = client.create_protocol(request.model_copy(update={"anchors": anchors}))
    typer.echo(protocol.model_dump_json(indent=2) if as_json else f"Created the protocol {protocol.name}")


@protocols.command("list")
def list_protocols(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List the protocols."""
    with connect(url) as client:
        print_list(client.protocols(), ("name", "created_at"), as_json)


@protocols.command("show")
def show_protocol(name: str, url: Url = DEFAULT_URL) -> None:
    """Print a protocol's definition as JSON."""
    with connect(url) as client:
        print_json(client.protocol(name).definition.model_dump(mode="json"))


@protocols.command("delete")
def delete_protocol(name: str, url: Url = DEFAULT_URL) -> None:
    """Delete a protocol that has no submissions."""
    with connect(url) as client:
        client.delete_protocol(name)
