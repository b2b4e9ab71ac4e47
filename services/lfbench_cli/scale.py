"""`lfbench scale`."""


def scale() -> None:
    raise NotImplementedError
