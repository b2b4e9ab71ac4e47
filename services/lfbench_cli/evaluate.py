"""`lfbench evaluate`."""


def evaluate() -> None:
    raise NotImplementedError
