import subprocess
import sys

import h5py
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
import tifffile
from astropy.io import fits

from wellposed import files

A = np.arange(6.0).reshape(2, 3)


def test_a_matlab_struct_gives_its_fields_and_its_scan(tmp_path):
    path = tmp_path / "a.mat"
    lengths = {"distanceSourceOrigin": 4, "distanceSourceDetector": 7, "pixelSize": 0.5}
    scipy.io.savemat(path, {"ct": {"sinogram": A, "parameters": {"angles": [0, 90], **lengths}}})
    for name in ["ct.sinogram", "sinogram", "1"]:
        np.testing.assert_array_equal(files.read(f"{path}:{name}"), A)
    with pytest.raises(ValueError, match=r"1\. ct.sinogram \(2 x 3\), 2\. ct.parameters.angles"):
        files.read(path)
    scan = files.read_scan(path)
    assert scan.angles.tolist() == [0, 90]
    assert scan.geometry == {"source_distance": 4, "detector_distance": 3, "detector_spacing": 0.5}


def test_matlab_7_3_has_its_axes_reversed(tmp_path):
    path, matrix = tmp_path / "a.mat", scipy.sparse.csc_array(A)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["s/image"] = A.T
        file.create_group("M").attrs["MATLAB_sparse"] = 2
        file["M"].update(data=matrix.data, ir=matrix.indices, jc=matrix.indptr)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    for name in ["s.image", "M"]:
        np.testing.assert_array_equal(files.read(f"{path}:{name}"), A)


@pytest.mark.parametrize(("theta", "unit"), [(90, "degrees"), (np.pi / 2, "rad"), (np.pi / 2, "")])
def test_data_exchange_gives_flats_darks_and_degrees(tmp_path, theta, unit):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        group = file.create_group("exchange")
        group.update(data=A, data_white=A + 9, data_dark=A - 9, theta=[0, theta])
        group["theta"].attrs["units"] = np.bytes_(unit)
    scan = files.read_scan(tmp_path / "a.h5")
    np.testing.assert_array_equal([scan.data, scan.flats, scan.darks], [A, A + 9, A - 9])
    np.testing.assert_allclose(scan.angles, [0, 90])


def test_a_fits_extension_is_picked_by_name(tmp_path):
    units = [fits.PrimaryHDU(), fits.ImageHDU(A, name="SCI"), fits.ImageHDU(-A, name="ERR")]
    fits.HDUList(units).writeto(tmp_path / "a.fits")
    np.testing.assert_array_equal(files.read(f"{tmp_path}/a.fits:err"), -A, strict=True)


def test_a_sheet_and_its_column_are_picked_by_name(tmp_path):
    book = openpyxl.Workbook()
    for title, top in [("one", 1), ("two", 2)]:
        sheet = book.create_sheet(title)
        for row in [["A title"], [], ["t", "y"], [0.5, top], [0.7, 5]]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert files.read(f"{tmp_path}/a.xlsx:two:y").tolist() == [2, 5]
    with pytest.raises(ValueError, match=r"1\. one .*2\. two"):
        files.read(tmp_path / "a.xlsx")


def test_a_stack_saved_slice_by_slice_is_whole(tmp_path):
    for plane in [A, -A]:
        tifffile.imwrite(tmp_path / "a.tif", plane, append=True)
    np.testing.assert_array_equal(files.read(tmp_path / "a.tif"), [A, -A])


def test_an_input_is_known_with_a_name_after_it(tmp_path):
    np.savez(tmp_path / "a.npz", b=A)
    with pytest.raises(ValueError, match="is an input"):
        files.check_target(tmp_path / "a.npz", [f"{tmp_path}/a.npz:b"])


def test_no_format_library_is_imported_early():
    code = "import sys, wellposed.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"h5py", "openpyxl", "astropy", "tifffile", "PIL", "scipy.io"} & set(loaded)
