"""`lfbench plan-study`."""


def plan_study() -> None:
    raise NotImplementedError
