import csv
import json
import math

import pytest
import typer
from typer.testing import CliRunner

from lfbench.errors import InputError
from lfbench_cli.bd import bd

app = typer.Typer()
app.command()(bd)


def table(header="scene,condition,bpp,psnr-y", row="shop,{condition},{rate},{psnr}"):
    """Two curves, of which `new` takes 10 % less rate than `x265`."""
    rows = [
        row.format(condition=condition, rate=scale * 2**n, psnr=30 + 5 * n, n=n + 1)
        for condition, scale in (("x265", 0.1), ("new", 0.09))
        for n in range(4)
    ]
    return "\n".join([header, *rows, ""])


@pytest.fixture
def run(tmp_path):
    def run(text, *options, anchor="x265", charset="utf-8"):
        path = tmp_path / "points.csv"
        path.write_text(text, encoding="utf-8")
        arguments = [str(path), "--anchor", anchor, *map(str, options)]
        return CliRunner(charset=charset).invoke(app, arguments, catch_exceptions=False).stdout

    return run


def savings(output):
    return {(row["scene"], row["metric"]): row["bd_rate"] for row in json.loads(output)["rows"]}


def test_published_values(run, real_data):
    output = run((real_data / "analysis/rd-points.csv").read_text(), "--json", anchor="anchor")
    found = {(row["scene"], row["metric"]): (row["bd_rate"], row["bd_quality"]) for row in json.loads(output)["rows"]}
    published = csv.DictReader((real_data / "analysis/bd-expected.csv").read_text().splitlines())
    assert found == {
        (row["lightfield"], row["metric"]): pytest.approx(
            (float(row["bd_rate_pct"]), float(row["bd_quality"])), abs=5e-5
        )
        for row in published
    }


def test_results_of_a_run_with_a_failed_stimulus(run):
    text = table(
        "scene,stimulus,condition,family,bpp,codec,qp,target_bpp,tiles,encode_seconds,note,psnr-y,ms-ssim",
        "shop,{condition}-{n},{condition},coding,{rate},x265,{n},{n},{n},{n},,{psnr},",
    )
    output = run(text + "shop,new-5,new,coding,,x265,5,5,5,,crashed,,\n", "--json")
    assert savings(output) == {("shop", "psnr-y"): pytest.approx(-10), ("shop", "ms-ssim"): None}
    assert "leaves out 1 of 5" in json.loads(output)["rows"][0]["note"]


@pytest.mark.parametrize(
    "setting",
    [
        "qp",
        "crf",
        "target_bpp",
        "Target-Rate",
        "step",
        "bytes",
        "encodes",
        "decode_seconds",
        "EncTime",
        "bitstream_sha256",
        "preset",
        "kbps",
    ],
)
def test_settings_are_neither_metrics_nor_the_rate(run, setting):
    text = table(f"{setting},Codec,BPP,My Score,remark", "{n},{condition},{rate},{psnr},fine")
    assert savings(run(text, "--json")) == {("all", "my score"): pytest.approx(-10)}


def test_usual_names_with_units(run):
    text = table("Sequence,Method,Rate (target),Rate (kbps),PSNR (dB)", "007,{condition},{n},{rate},{psnr}")
    assert savings(run(text, "--json")) == {("007", "psnr (db)"): pytest.approx(-10)}


def test_names_that_look_alike_are_one_curve(run):
    text = table().replace("x265", "x265 lé").replace(" lé", "\u00a0le\u0301", 1)
    assert savings(run(text, "--json", anchor="x265 le\u0301")) == {("shop", "psnr-y"): pytest.approx(-10)}


def test_a_psnr_that_falls_with_the_rate_has_no_value(run):
    assert savings(run(table(row="shop,{condition},{rate},-{psnr}"), "--json")) == {("shop", "psnr-y"): None}


def test_columns_are_mapped_by_option(run):
    text = table("Szene,Verfahren,bytes,A_b,c", "shop,{condition},{rate},{psnr},1")
    options = ["--scene-column", "szene", "--condition-column", "Verfahren", "--rate-column", "bytes"]
    assert savings(run(text, *options, "--metrics", "a-b, A_B", "--json")) == {("shop", "a_b"): pytest.approx(-10)}


def test_json_and_csv_hold_the_same_rows(run, tmp_path):
    result = json.loads(run(table(), "--json", "--out", tmp_path / "new/bd.csv"))
    values = {"bd_rate": pytest.approx(-10), "bd_quality": pytest.approx(-5 * math.log2(0.9))}
    row = {"scene": "shop", "condition": "new", "metric": "psnr-y", **values, "note": ""}
    assert result == {"anchor": "x265", "rows": [row], "averages": [row | {"scene": "average"}]}
    [saved] = csv.DictReader((tmp_path / "new/bd.csv").read_text().splitlines())
    assert list(saved) == list(row)
    assert saved == {column: str(value) for column, value in result["rows"][0].items()}


def test_the_printed_table_has_averages_notes_and_plain_names(run):
    output = run(table() + "[/b]:cat:,x265,0.1,30\n")
    assert output.count("-10.00 %") == 2
    for expected in ("average", "too few points", "omits [/b]:cat:"):
        assert expected in output


def test_names_that_the_terminal_cannot_encode_are_escaped(run):
    assert r"caf\xe9" in run(table().replace("shop", "café"), charset="ascii")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table().replace(",35", ",3S", 1), [], "line 3, column 'psnr-y': '3S' is not a number"),
        (table().replace("psnr-y", "score").replace(",30", ",3O"), [], "line 2, column 'score': '3O'"),
        (table(row="shop,{condition},{rate},{psnr} dB"), [], "'30 dB' is not a number"),
        (table().replace("0.2,", "0,"), [], "line 3, column 'bpp': '0' is not a rate"),
        (table().replace("0.2,", ","), [], "line 3, column 'bpp': the cell is not a rate"),
        (table() + "Total,,3,300\n", [], "line 10, column 'condition': the cell is empty"),
        (table().replace("bpp", "target_bpp"), [], "no rate column.*--rate-column"),
        (table().replace("condition", "what"), [], "no condition column.*--condition-column"),
        (table().replace("psnr-y", "qp"), [], "no metric column.*--metrics"),
        (table().replace("x265", "x264"), [], "unknown anchor 'x265'.*did you mean 'x264'"),
        (table().replace("new", "x265"), [], "only condition"),
        (table(), ["--metrics", "psnr"], "unknown column 'psnr'.*did you mean 'psnr-y'"),
        (table(), ["--scene-column", "bpp", "--rate-column", "bpp"], "column of their own"),
        (table() + "".join(f"s{n},c{n},1,1\n" for n in range(150)), [], "limit of 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_tables(run, text, options, message):
    with pytest.raises(InputError, match=f"points.csv: .*{message}"):
        run(text, *options)


@pytest.mark.parametrize("out", ["points.csv", ".", "points.csv/bd.csv"])
def test_out_cannot_replace_the_input_or_a_folder(run, tmp_path, out):
    with pytest.raises(InputError, match="--out"):
        run(table(), "--out", tmp_path / out)
    assert (tmp_path / "points.csv").read_text() == table()
