from lfbench.codecs.external.manifest import Manifest
from lfbench.jobs.yaml_file import read_yaml

CLEAN = """\
name: Caf\u00e9
encode: enc {input} {bitstream} {quality}
decode: dec {bitstream} {output}
quality: {finest: 1, coarsest: 9, scale: log}
"""


def test_decomposed_accents_and_letter_case_give_the_same_manifest(tmp_path):
    (tmp_path / "clean").write_bytes(CLEAN.encode())
    (tmp_path / "typed").write_bytes(CLEAN.replace("\u00e9", "e\u0301").replace("log", "Log").encode())
    assert read_yaml(tmp_path / "typed", Manifest) == read_yaml(tmp_path / "clean", Manifest)
