"""`lfbench weights`."""


def weights() -> None:
    raise NotImplementedError
