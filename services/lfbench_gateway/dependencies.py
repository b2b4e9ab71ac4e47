"""What handlers ask for. These are async so that none of them costs a hand-over to a thread."""

from typing import Annotated, cast

from fastapi import Depends, Path, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from lfbench.api.common import DIGEST, ID, SLUG
from lfbench.api.keys import Key
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError

_bearer = HTTPBearer(auto_error=False, scheme_name="ApiKey", description="An API key that the lab has issued.")


async def _lab(request: Request) -> Lab:
    return cast(Lab, request.app.state.lab)


async def _caller(request: Request, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Key:
    if sent is None:
        raise ProblemError(401, "send an API key, as `Authorization: Bearer KEY`")
    key = await (await _lab(request)).keyring.holder(sent.credentials)
    if key is None:
        raise ProblemError(401, "this API key is unknown or revoked; ask the lab for another")
    return key


TheLab = Annotated[Lab, Depends(_lab)]
Caller = Annotated[Key, Depends(_caller)]


async def _staff(caller: Caller) -> Key:
    if caller.role != "lab":
        raise ProblemError(403, "only a key with the role lab may do this")
    return caller


Staff = Annotated[Key, Depends(_staff)]
NameInPath = Annotated[str, Path(pattern=SLUG)]
IdInPath = Annotated[str, Path(pattern=ID)]
DigestInPath = Annotated[str, Path(pattern=DIGEST)]
