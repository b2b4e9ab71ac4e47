from urllib.parse import unquote, urlsplit

import pytest

from manual import PAGES, ROOT, anchors, links


def resolves(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return True
    target = page.parent / unquote(parts.path) if parts.path else page
    return target.exists() and (not parts.fragment or parts.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {ROOT / urlsplit(link).path for link in links(readme)}


@pytest.mark.parametrize("link", ["docs/nowhere.md", "docs/benchmarks.md#nowhere", "#nowhere"])
def test_a_broken_link_is_noticed(link):
    assert not resolves(ROOT / "README.md", link)
