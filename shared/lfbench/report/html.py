"""Pages that are one file each, and need no network."""

from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


def render_page(template: str, **context: object) -> str:
    """Fill a template that extends `base.html`, whose `script` block can use Plotly and the helpers of `charts.js`."""
    templates = Environment(
        loader=PackageLoader("lfbench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(context, plotly=_plotly_script())


def _plotly_script() -> Markup:
    """plotly.js as its Python package ships it, found without the time that importing the package takes."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("plotly")
    return Markup((Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8"))
