import json
import shutil

import pytest

from memeveil.models.errors import ModelError
from memeveil.models.manifest import PackFile
from memeveil.models.pack import DEFAULT_PACK, MANIFEST, Pack
from memeveil.models.sources import checksum, fetch
from memeveil.policy.profile import PRESETS


def test_the_default_pack_is_small_and_has_a_point_for_each_preset():
    manifest = Pack.open().manifest
    assert manifest.categories == ["hate", "bullying", "offensive", "harmful"]
    assert set(PRESETS.values()) <= {point.false_alarm_rate for point in manifest.operating_points}
    assert sum(path.stat().st_size for path in DEFAULT_PACK.iterdir()) < 25_000_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format=2, novelty=1), "format 2.*Upgrade"),
        (lambda manifest: manifest["stages"].reverse(), "does not come before"),
        (lambda manifest: manifest["categories"].append("spam"), "one threshold for each"),
        (lambda manifest: manifest["stages"][0].update(name="../x"), r"stages\[0\].name"),
        (lambda manifest: manifest.pop("ocr"), "ocr"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_cause(tmp_path, change, message):
    manifest = json.loads((DEFAULT_PACK / MANIFEST).read_text())
    change(manifest)
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=message):
        Pack.open(tmp_path)


def test_a_folder_with_no_manifest_is_not_a_pack(tmp_path):
    with pytest.raises(ModelError, match="is not a model pack"):
        Pack.open(tmp_path)


def test_a_changed_file_fails_its_checksum(tmp_path):
    head = Pack.open().manifest.stages[-1].graph
    shutil.copy(DEFAULT_PACK / head.file, tmp_path)
    with fetch(head, tmp_path).open("ab") as file:
        file.write(b"!")
    with pytest.raises(ModelError, match="checksum"):
        fetch(head, tmp_path)


def test_a_pack_cannot_name_a_file_outside_itself(tmp_path):
    (secret := tmp_path / "secret").write_text("x")
    (pack := tmp_path / "pack").mkdir()
    (pack / "link").symlink_to(secret)
    for name in ("../secret", str(secret), "link"):
        with pytest.raises(ModelError, match="outside"):
            fetch(PackFile(name, checksum(secret)), pack)


def test_a_download_reports_its_progress(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    shares = []
    fetch(Pack.open().manifest.stages[1].inputs["tokens"].tokenizer, tmp_path, shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
