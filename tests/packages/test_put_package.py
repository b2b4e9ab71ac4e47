"""Archives and manifests, good and bad. Nothing is run."""

import io
import os
import shutil
import stat
import tarfile
import zipfile

import pytest

from codec_packages import DECODE, ENCODE, EXAMPLE, Bench, copier, write_package
from lfbench import InputError
from lfbench.jobs.archives import ArchiveLimits
from lfbench.jobs.conditions import Condition
from lfbench.jobs.packages import Package, put_package
from lfbench.jobs.store import FolderStore

SMALL = ArchiveLimits(bytes=10_000, members=10)


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path / "store")


def stored(store):
    return sorted(str(path.relative_to(store.root)) for path in store.root.rglob("*") if path.is_file())


def tar_of(path, *members, content=b""):
    with tarfile.open(path, "w:gz") as archive:
        for name, attributes in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            for key, value in attributes.items():
                setattr(info, key, value)
            archive.addfile(info, io.BytesIO(content))
    return path


def zip_of(path, members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("inside", [".", "codec"])
def test_however_it_is_packed_a_package_is_the_same(store, tmp_path, kind, inside):
    archive = shutil.make_archive(tmp_path / "a", kind, EXAMPLE if inside == "." else EXAMPLE.parent, inside)
    upload = shutil.move(archive, tmp_path / "upload")
    package = put_package(store, upload)
    assert package == put_package(store, EXAMPLE) == Package.model_validate_json(package.model_dump_json())
    assert package.bytes == sum((EXAMPLE / name).stat().st_size for name in ("codec.yaml", "dct4d.py"))
    assert (package.form, package.names) == (1, stored(store))


def test_a_zip_from_windows_or_macos_is_the_same(store, tmp_path):
    files = {f"codec\\{name}": (EXAMPLE / name).read_bytes() for name in ("codec.yaml", "dct4d.py")}
    archive = zip_of(tmp_path / "a.zip", files | {"__MACOSX/._codec": "", "codec/.DS_Store": ""})
    assert put_package(store, archive) == put_package(store, EXAMPLE)


@pytest.mark.parametrize("name", ["../out", "a/../../out", "..\\out", "C:\\out", "{}/out"])
def test_no_name_leads_outside(store, tmp_path, name):
    name = name.format(tmp_path)
    for archive in (tar_of(tmp_path / "a.tgz", (name, {})), zip_of(tmp_path / "a.zip", {name: ""})):
        with pytest.raises(InputError, match="outside the package"):
            put_package(store, archive)
    assert not list(tmp_path.rglob("out"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_in_a_tar_are_refused(store, tmp_path, kind):
    with pytest.raises(InputError, match="a link or a special file"):
        put_package(store, tar_of(tmp_path / "a.tgz", ("a", {"type": kind, "linkname": "b"})))


def test_links_in_a_zip_or_a_folder_are_refused(store, tmp_path):
    link = zipfile.ZipInfo("a")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    (copier(tmp_path / "p") / "link").symlink_to(tmp_path)
    for path in (zip_of(tmp_path / "a.zip", {link: "b"}), tmp_path / "p"):
        with pytest.raises(InputError, match="a link or a special file"):
            put_package(store, path)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: zip_of(path, {"a": bytes(10_001)}), "limit of 10,000 bytes"),
        (lambda path: tar_of(path, ("a", {}), ("b", {}), content=bytes(5001)), "limit of 10,000 bytes"),
        (lambda path: zip_of(path, {str(number): "" for number in range(11)}), "limit of 10 files"),
        (lambda path: zip_of(path, {f"{number:060000}": "" for number in range(20)}), "more headers"),
        (lambda path: tar_of(path, ("a", {"pax_headers": {"comment": "x" * 2**21}})), "more headers"),
        (lambda path: zip_of(path, {"a": "b"}, zipfile.ZIP_BZIP2), "not compressed by deflate"),
        (lambda path: tar_of(path, ("a", {}), ("./a", {})), "twice"),
        (lambda path: zip_of(path, {"a": "", "a/b": ""}), "both a file and a folder"),
        (lambda path: zip_of(path, {"a\nb": ""}), "cannot be shown"),
        (lambda path: zip_of(path, {"a/" * 40 + "b": ""}), "too long"),
        (lambda path: zip_of(path, {"a": ""}), "no codec.yaml"),
        (lambda path: path.write_text("words"), "not a folder, a zip"),
        (lambda path: os.truncate(tar_of(path, ("a", {})), path.stat().st_size - 6), "truncated"),
        (lambda path: None, "No such file"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(store, tmp_path, make, message):
    make(tmp_path / "upload")
    with pytest.raises(InputError, match=message):
        put_package(store, tmp_path / "upload", SMALL)
    assert stored(store) == []


ENTRY = {"scene": "s", "bpp": 1, "file": "copier.py"}
READY = {"encode": None, "quality": None}


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"decode": DECODE + " {quality}"}, "decode: {quality} is not given"),
        ({"decode": DECODE + " {input}"}, "decode: {input} is not given"),
        ({"encode": ENCODE.replace("{quality}", "")}, "must use {quality}"),
        ({"encode": ENCODE + " | gzip"}, "needs a shell"),
        ({"encode": ENCODE + " 'open"}, "No closing quotation"),
        ({"encode": ENCODE.replace("{package}/", "")}, "write copier.py as {package}/copier.py"),
        ({"encode": ENCODE.replace("copier", "other")}, "other.py is not among"),
        ({"decode": None}, "encode needs decode"),
        ({"quality": {"finest": 1, "coarsest": 1}}, "must differ"),
        ({"quality": {"finest": 0, "coarsest": 1, "scale": "log"}}, "above 0"),
        ({"chroma": "420"}, "chroma applies to yuv"),
        ({"name": "<b>"}, "name: '<b>' must be of letters"),
        ({"name": "x265"}, "lfbench's own"),
        ({"sandbox": False}, "sandbox: unknown key"),
        ({"bitstreams": [ENTRY]}, "give one of"),
        (READY | {"bitstreams": [ENTRY, ENTRY]}, "s at 1 bpp is given twice"),
        (READY | {"bitstreams": [ENTRY, ENTRY | {"bpp": 2}]}, "belongs to another entry"),
        (READY | {"bitstreams": [ENTRY | {"file": "../store/format"}]}, "not in the package"),
        (READY | {"decode": None, "bitstreams": [ENTRY]}, "either its views or a decode command"),
    ],
)
def test_a_fault_in_the_manifest_is_named(store, tmp_path, manifest, message):
    with pytest.raises(InputError) as caught:
        put_package(store, copier(tmp_path / "p", **manifest))
    assert str(caught.value).startswith("codec.yaml: ")
    assert message in str(caught.value)
    assert stored(store) == []


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"bpp": [1, 2]}, "no bitstream for s at 2 bpp"),
        ({"bpp": 1, "step": 2}, "no bitstream for s at 1 bpp with step 2"),
        ({"bpp": 1, "hidden": True}, "the scene s is hidden"),
        ({"quality": 1}, "no quality to set"),
        ({"bpp": 1, "package": "other"}, "no package 'other'"),
    ],
)
def test_the_plan_says_what_a_package_of_bitstreams_lacks(tmp_path, condition, message):
    entries = [ENTRY | {"file": "a"}]
    path = write_package(tmp_path / "p", {"a": "1", "copier.py": ""}, decode=DECODE, bitstreams=entries)
    with pytest.raises(InputError, match=rf"^conditions\.c: .*{message}"):
        Bench(tmp_path, {}).plan(path, **condition)


def test_the_plan_holds_quality_to_the_manifests_range(tmp_path):
    with pytest.raises(InputError, match=r"^conditions\.c: quality is 10; it must be a whole number from 0 to 9"):
        Bench(tmp_path, {}).plan(copier(tmp_path / "p"), quality=10)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"codec": "x265", "package": "p"}, "either codec"),
        ({"qp": 1}, "either codec"),
        ({"package": "p", "qp": 1}, "qp: unknown key; a package takes quality or bpp"),
        ({"package": "p", "bpp": 0}, "above 0"),
    ],
)
def test_a_bad_condition_is_refused_before_its_package_is_read(condition, message):
    with pytest.raises(ValueError, match=message):
        Condition.model_validate(condition)
