from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import tifffile
from PIL import Image

from wellposed import files
from wellposed.files.formats import SUFFIXES, format_of


@pytest.mark.parametrize("suffix", [s for s in SUFFIXES if format_of(Path(f"a{s}")).FLOATS])
def test_floats_keep_every_digit(tmp_path, suffix):
    array = np.random.default_rng(0).normal(size=(5, 3)) * [1e-170, 1, 1e170]
    path = tmp_path / f"a.b{suffix}"
    files.write(path, array, array.dtype)
    np.testing.assert_array_equal(files.read(path), array, strict=True)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "A.PNG"])
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(6, 7), (6, 7, 3), (6, 7, 4)])
def test_pictures_keep_their_depth(tmp_path, name, depth, shape):
    pixels = np.random.default_rng(0).integers(np.iinfo(depth).max, size=shape, dtype=depth)
    files.write(tmp_path / name, np.asfortranarray(pixels, np.float32), depth)
    np.testing.assert_array_equal(files.read(tmp_path / name), pixels, strict=True)


def test_a_png_palette_is_looked_up(tmp_path):
    picture = Image.fromarray(np.arange(48, dtype=np.uint8).reshape(4, 4, 3)).quantize()
    picture.save(tmp_path / "a.png")
    np.testing.assert_array_equal(files.read(tmp_path / "a.png"), picture.convert("RGB"))


def test_a_jpeg_loses_little(tmp_path):
    ramp = np.add.outer(np.arange(32.0), np.arange(48.0))[..., None] * [1, 2, 3]
    files.write(tmp_path / "a.jpg", ramp, np.uint8)
    np.testing.assert_allclose(files.read(tmp_path / "a.jpg"), ramp, atol=4)


def test_a_jpeg_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Orientation: a quarter turn.
    Image.new("L", (16, 8)).save(tmp_path / "a.jpg", exif=exif)
    assert files.read(tmp_path / "a.jpg").shape == (16, 8)


def test_tiff_colour_planes_come_last_and_slices_stay_first(tmp_path):
    planes = np.arange(90, dtype=np.uint8).reshape(3, 5, 6)
    tifffile.imwrite(
        tmp_path / "rgb.tif", planes, photometric="rgb", planarconfig="separate", compression="lzw"
    )
    files.write(tmp_path / "stack.tif", planes.astype(float), np.uint8)
    np.testing.assert_array_equal(files.read(tmp_path / "rgb.tif"), planes.transpose(1, 2, 0))
    np.testing.assert_array_equal(files.read(tmp_path / "stack.tif"), planes)


def test_a_matrix_stays_sparse_only_on_request(tmp_path):
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.eye_array(3))
    assert scipy.sparse.issparse(files.read(tmp_path / "a.mtx", sparse=True))
    np.testing.assert_array_equal(files.read(tmp_path / "a.mtx"), np.eye(3), strict=True)


def test_text_may_have_comments_and_a_byte_order_mark(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"\xef\xbb\xbf# volts\r\n1, 2\r\n3, 4\r\n")
    np.testing.assert_array_equal(files.read(tmp_path / "a.csv"), [[1, 2], [3, 4]])


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    with pytest.raises(ValueError, match="pickle"):
        files.read(tmp_path / "a.npy")


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("content", [b"", b"not numbers at all\n"])
def test_a_damaged_file_is_named(tmp_path, suffix, content):
    (tmp_path / f"damaged{suffix}").write_bytes(content)
    with pytest.raises(ValueError, match=r"cannot read .*damaged"):
        files.read(tmp_path / f"damaged{suffix}")


def test_an_unknown_suffix_lists_the_known(tmp_path):
    (tmp_path / "a.doc").touch()
    with pytest.raises(ValueError, match=r"a\.doc has no known suffix.*\.npy"):
        files.read(tmp_path / "a.doc")
