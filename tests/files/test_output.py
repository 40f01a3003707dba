import numpy as np
import pytest

from wellposed import files

ANSWER = np.array([[-3, -0.4, 7.6], [255.4, 256, 300]], np.float32)


def test_a_picture_is_rounded_and_says_what_was_clipped(tmp_path):
    line = files.write(tmp_path / "a.png", ANSWER, np.uint8)
    assert "of 6 values, clipped 1 below 0 and 2 above 255" in line
    np.testing.assert_array_equal(files.read(tmp_path / "a.png"), [[0, 0, 8], [255, 255, 255]])


def test_an_array_file_keeps_the_answer_to_an_integer_picture_whole(tmp_path):
    assert "clipped" not in files.write(tmp_path / "a.npy", ANSWER, np.uint8)
    np.testing.assert_array_equal(files.read(tmp_path / "a.npy"), ANSWER, strict=True)


@pytest.mark.parametrize("name", ["a.txt", "a.mtx", "a.png", "a.jpg"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(ValueError, match=f"cannot write .*{name}"):
        files.write(path, np.zeros((5, 6, 7)), np.uint8)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
def test_a_vector_is_no_picture(tmp_path, name):
    with pytest.raises(ValueError, match="cannot write"):
        files.write(tmp_path / name, np.zeros(5), np.uint8)


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "a.npy").touch()
    (tmp_path / "link.npy").symlink_to("a.npy")
    with pytest.raises(ValueError, match="is an input"):
        files.check_target(tmp_path / "a.npy", [tmp_path / "link.npy"], float)


@pytest.mark.parametrize(
    ("name", "depth", "message"),
    [
        ("a.png", np.float32, "holds uint8 or uint16 and the data are float32"),
        ("a.jpg", np.uint16, "holds uint8 and the data are uint16"),
        ("absent/a.npy", float, "missing or read-only"),
        ("folder.npy", float, "is a folder"),
    ],
)
def test_a_hopeless_target_is_refused_beforehand(tmp_path, name, depth, message):
    (tmp_path / "folder.npy").mkdir()
    with pytest.raises(ValueError, match=message):
        files.check_target(tmp_path / name, [], depth)
