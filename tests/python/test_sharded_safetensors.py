"""Models in several files, as the Hugging Face libraries lay them out."""

import json

import bale
import numpy as np
import pytest
import safetensors.numpy

INDEX = "model.safetensors.index.json"


@pytest.fixture
def tensors(rng, tmp_path):
    """As in the hub's cache, each file is a link to one of another name in another folder."""
    made = {f"layers.{i}.weight": rng.random((3, i + 1), "f4") for i in range(6)}
    shards = {name: f"model-{i % 3}.safetensors" for i, name in enumerate(made)}
    (tmp_path / "blobs").mkdir()
    for i, shard in enumerate(dict.fromkeys(shards.values())):
        part = {name: made[name] for name in made if shards[name] == shard}
        safetensors.numpy.save_file(part, tmp_path / f"blobs/{i}", {"format": "pt"})
        (tmp_path / shard).symlink_to(f"blobs/{i}")
    index = {"metadata": {"total_size": 252}, "weight_map": shards}
    (tmp_path / "blobs/index").write_text(json.dumps(index, indent=2))
    (tmp_path / INDEX).symlink_to("blobs/index")
    return made


def test_shards_are_one_group(tensors, tmp_path):
    model = bale.open_group(tmp_path / INDEX)
    assert model.attrs == {"format": "pt"}
    bale.save(tmp_path / "one.safetensors", model)
    np.testing.assert_equal(safetensors.numpy.load_file(tmp_path / "one.safetensors"), tensors)
    one = bale.open(f"{tmp_path / INDEX}::layers.4.weight")
    np.testing.assert_equal(np.asarray(one), tensors["layers.4.weight"])


@pytest.mark.usefixtures("tensors")
@pytest.mark.parametrize(
    ("shard", "words"),
    [
        ("absent.safetensors", "its shard absent.safetensors"),
        ("model-1.safetensors", "lacks 'layers.0.weight'"),
        ("../model-0.safetensors", "could lead out"),
        ("/model-0.safetensors", "could lead out"),
        ("blobs/index", "cut short"),
        (3, "names no file"),
    ],
)
def test_a_wrong_index_is_refused(shard, words, tmp_path):
    (tmp_path / "i.json").write_text(json.dumps({"weight_map": {"layers.0.weight": shard}}))
    with pytest.raises((OSError, ValueError, bale.CorruptError), match=words):
        bale.open_group(tmp_path / "i.json")
