"""`lfbench codecs`."""

from typing import Any

from lfbench_cli.parameters import AsJson
from lfbench_cli.printing import print_json, print_table


def codecs(as_json: AsJson = False) -> None:
    """List the codecs, with their quality knobs from finest to coarsest, their default settings and their versions."""
    from lfbench.codecs.registry import CODECS

    listed: list[dict[str, Any]] = [
        {
            "id": spec.id,
            "description": spec.description,
            "knobs": [{"name": knob.name, "finest": knob.finest, "coarsest": knob.coarsest} for knob in spec.knobs],
            "settings": {
                name: None if field.is_required() else field.default
                for name, field in spec.settings.model_fields.items()
            },
            "tolerance": spec.rate_control.tolerance,
            "variant": spec.variant,
        }
        for spec in CODECS.values()
    ]
    if as_json:
        print_json(listed)
        return
    rows = [
        (
            codec["id"],
            ", ".join("{name} {finest:g} to {coarsest:g}".format(**knob) for knob in codec["knobs"]),
            " ".join(name if value is None else f"{name}={value}" for name, value in codec["settings"].items()),
            codec["variant"],
        )
        for codec in listed
    ]
    print_table([("Codec", "Quality", "Settings", "Variant"), *rows], text_columns=4)
