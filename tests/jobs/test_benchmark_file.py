import pytest

from lfbench import InputError
from lfbench.jobs.benchmark import Benchmark
from lfbench.jobs.yaml_file import MAX_BYTES, read_yaml

CLEAN = """\
scenes:
  007: data/a
  no: {path: data/b, views: 9x9, bpp: [1e-2, 0.3]}
conditions:
  x265: {codec: x265, scan: snake, qp: [22, 27]}
  ladder: {codec: x265, step: 4, scenes: [no]}
anchor: x265
metrics: [psnr-y, ssim]
"""


@pytest.fixture
def parsed(tmp_path):
    def parse(content):
        (tmp_path / "bench.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_yaml(tmp_path / "bench.yaml", Benchmark)

    return parse


def test_names_stay_text_and_a_condition_without_rates_takes_the_ladder(parsed):
    benchmark = parsed(CLEAN)
    assert list(benchmark.scenes) == ["007", "no"]
    ladder = benchmark.conditions["ladder"]
    assert [recipe.label for recipe in ladder.recipes(benchmark.scenes["no"].bpp)] == ["bpp0.01", "bpp0.3"]
    assert ladder.method("flow") == "flow"
    assert benchmark.conditions["x265"].recipes(None)[0].settings["scan"] == "serpentine"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "---\n# a comment\n\n" + CLEAN.replace("\n", "  \n"),
        CLEAN.replace("[psnr-y, ssim]", "PSNR-Y, SSIM"),
    ],
    ids=["crlf", "bom", "utf-16", "comments", "case"],
)
def test_other_ways_of_saving_give_the_same(parsed, saved):
    assert parsed(saved) == parsed(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("anchor: x265", "anchor: x256", "unknown anchor 'x256'"),
        ("anchor:", "anchors:", "anchors: unknown key"),
        ("ssim]", "vmaff]", "unknown metric 'vmaff'"),
        ("codec: x265, scan", "codec: x264, scan", "conditions.x265: unknown codec 'x264'"),
        ("scan: snake", "scna: snake", "scna: unknown key"),
        ("scan: snake", "scan: hilbert", "unknown scan order"),
        ("[22, 27]", "[22, 52]", "qp is 52"),
        ("[22, 27]", "[22.5]", "whole number"),
        ("[22, 27]", "[22, 22]", "given twice"),
        ("[22, 27]", "[]", "qp: .*at least 1"),
        ("[22, 27]", "[22], bpp: [1]", "both qp and bpp"),
        ("0.3]", "0,3]", "greater than 0"),
        ("0.3]", "nan]", "bpp"),
        (", scenes: [no]", "", "on the scene 007: no rates"),
        ("scenes: [no]", "scenes: [yes]", "unknown scene 'yes'"),
        ("step: 4", "synthesis: flow", "add a step"),
        ("step: 4", "step: 4, synthesis: magic", "unknown synthesis method"),
        ("views: 9x9", "views: nine", "ROWSxCOLUMNS"),
        ("  ladder:", "  x265:", "line 6: .*duplicate key"),
        ("  007", "\t007", "line 2: .*not tabs"),
        ("anchor: x265", "pooling: median", "unknown pooling"),
        ("anchor: x265", "version: 2", "version"),
        ("data/a", "!!python/name:os.getcwd", "not valid YAML"),
    ],
)
def test_a_fault_is_named_with_its_file(parsed, old, new, message):
    with pytest.raises(InputError, match=rf"bench\.yaml: .*{message}"):
        parsed(CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "expected a YAML mapping"), (b"scenes: caf\xe9", "save it as UTF-8"), ("#" * (MAX_BYTES + 1), "limit")],
    ids=["empty", "latin-1", "huge"],
)
def test_what_is_no_benchmark_file_is_refused(parsed, content, message):
    with pytest.raises(InputError, match=message):
        parsed(content)


@pytest.mark.parametrize("text", ["scenes: {? [[a]] : b}", 'scenes: "\\U99999999"', "%YAML 1.5\n---\nscenes: a"])
def test_yaml_that_trips_the_parser_is_bad_input(parsed, text):
    with pytest.raises(InputError, match="not valid YAML"):
        parsed(text)


def test_a_windows_path_in_double_quotes_gets_its_remedy(parsed):
    with pytest.raises(InputError, match=r"line 1: .*single quotes"):
        parsed('scenes: {a: "C:\\Users\\data"}')


@pytest.mark.parametrize(
    "text",
    [
        "preset: [&a0 x, " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(16)) + "]",
        "m0: &m0 {a: b}\n" + "".join(f"m{n + 1}: &m{n + 1} {{<<: [*m{n}, *m{n}]}}\n" for n in range(16)),
        f"preset: [&a {'x' * 100_000}{', *a' * 400}]",
        "scenes: &a {a: *a}",
    ],
    ids=["lists", "merges", "text", "endless"],
)
def test_aliases_count_as_all_that_they_stand_for(parsed, text):
    with pytest.raises(InputError, match=r"bench\.yaml: more than the limit of 30,000 values"):
        parsed(text)


def test_aliases_and_merges_give_the_same_benchmark(parsed):
    shared = CLEAN.replace("x265: {codec: x265,", "x265: {<<: &x {codec: x265},").replace(
        "{codec: x265, step", "{<<: *x, step"
    )
    assert parsed(shared) == parsed(CLEAN)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("My benchmark\n" + CLEAN, "start a title with #"),
        (CLEAN.replace("007: ", "007:\u00a0"), "not a no-break one"),
        (f"```yaml\n{CLEAN}```\n", "remove the lines of backquotes"),
    ],
    ids=["title", "no-break space", "fence"],
)
def test_text_that_was_pasted_gets_its_remedy(parsed, text, remedy):
    with pytest.raises(InputError, match=remedy):
        parsed(text)
