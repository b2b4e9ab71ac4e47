"""`lfbench packages`. `lfbench submit` uploads them."""

import typer

from lfbench_cli.parameters import AsJson
from lfbench_cli.remote.connection import DEFAULT_URL, Url, connect, print_list

packages = typer.Typer(name="packages", help="List and delete the packages that you have sent.", no_args_is_help=True)


@packages.command("list")
def list_packages(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """List your packages."""
    with connect(url) as client:
        print_list(client.packages(), ("digest", "form", "bytes", "created_at"), as_json)


@packages.command("delete")
def delete_package(digest: str, url: Url = DEFAULT_URL) -> None:
    """Delete a package. Submissions keep what they use of it until they are deleted."""
    with connect(url) as client:
        client.delete_package(digest)
