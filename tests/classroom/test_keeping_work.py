"""`tensorkit export`, `restore` and `reset`, and the buttons' place in the lessons."""

import ast
import json
import os
import struct
import zipfile
from pathlib import Path

import pytest
from classroom.handing_in import LESSON, RIGHT, WRONG, answered, contents, encoded, fresh, write, zipped

from tensorkit.classroom import exporting
from tensorkit.commands import main
from tensorkit.course.lesson_files import START_PAGE, cleared, copy_lessons, find_lesson, lesson_paths
from tensorkit.course.save_hook import WIDGET_REFERENCE

needs_links = pytest.mark.skipif(os.name == "nt", reason="Windows keeps links for administrators")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "my-lessons", {LESSON: fresh(), START_PAGE: fresh(START_PAGE)})


def restore(files):
    Path("work.zip").write_bytes(files if isinstance(files, bytes) else zipped(files))
    main(["restore", "work.zip"])


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return sorted(archive.namelist())


@pytest.mark.parametrize("path", [path for path in lesson_paths() if path.name[0].isdigit()], ids=lambda p: p.stem)
def test_every_lesson_has_the_save_button_in_its_set_up_cell(path):
    code = ["".join(cell["source"]) for cell in fresh(path.name)["cells"] if cell["cell_type"] == "code"]
    [position] = [i for i, source in enumerate(code) if "\nSaveButton()" in source]
    *imports, _ = ast.parse(code[position]).body
    assert all(isinstance(line, ast.Import | ast.ImportFrom) for line in imports)  # Running it again loses nothing.
    assert "SaveButton" in [name.name for name in imports[-1].names]  # It runs alone, after reopening.
    assert position == 0 or path.name == START_PAGE


def test_the_start_page_warns_of_binder_and_restores():
    text = "".join("".join(cell["source"]) for cell in fresh(START_PAGE)["cells"])
    assert all(words in text for words in ("ten idle minutes", "press **Download**", "RestoreButton()"))


def test_an_export_comes_back_byte_for_byte_without_the_clutter(folder):
    work = contents(
        write(folder, {LESSON: answered(RIGHT), "заметки/模型.pt": b"\0\1", "data.zip": zipped({"a": b""})})
    )
    clutter = [".jupyter/secret", ".env", "a/.ipynb_checkpoints/x.ipynb", "__pycache__/x.pyc", "env/pyvenv.cfg"]
    write(folder, dict.fromkeys(clutter, b"x"))
    os.utime(folder / "data.zip", (0, 0))  # Older than a zip can say.
    main(["export", "-o", "my-lessons/first.zip"])
    main(["export"])
    [second] = Path().glob("tensorkit-work-*.zip")
    assert names_in(second) == sorted(work)
    main(["restore", str(second), "elsewhere"])
    assert contents(Path("elsewhere")) == work


def test_export_finds_the_lessons_from_inside_their_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    main(["export", "-o", "../work.zip"])
    assert names_in("../work.zip") == [START_PAGE, LESSON]


def test_export_names_what_does_not_fit_and_keeps_the_notebooks(folder, monkeypatch, capsys):
    monkeypatch.setattr(exporting, "LARGEST_WORK", 200_000)
    write(folder, {"0-data.bin": bytes(199_000), "notes.txt": b"x"})
    main(["export", "-o", "work.zip"])
    assert names_in("work.zip") == [START_PAGE, LESSON, "notes.txt"]
    assert "Left out 0-data.bin: the zip is limited" in capsys.readouterr().out


@needs_links
def test_links_lead_neither_export_nor_restore_outside(folder, tmp_path, capsys):
    outside = write(tmp_path / "outside", {"secret": b"x"})
    (folder / "link").symlink_to(outside)
    (folder / "secret").symlink_to(outside / "secret")
    main(["export", "-o", "out.zip"])
    assert names_in("out.zip") == [START_PAGE, LESSON]
    assert "Left out link: it is a link" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="link/secret: it would land outside"):
        restore({LESSON: fresh(), "link/secret": b"y", "secret": b"y"})
    assert contents(outside) == {"secret": b"x"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["export", "nowhere"], "there is no folder nowhere"),
        (["export", "work.zip"], "write `--output work.zip`"),
        (["export", "-o", f"my-lessons/{LESSON}"], "exists already"),
        (["restore", "nowhere.zip"], "there is no file nowhere.zip"),
        (["restore", f"my-lessons/{LESSON}", f"my-lessons/{START_PAGE}"], "is a file, not a folder"),
        (["reset", "99"], "no lesson is called '99'"),
        (["reset", "5", "nowhere"], "there is no folder nowhere"),
    ],
)
def test_a_mistaken_command_names_the_cause_and_changes_nothing(words, cause, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        main(words)
    assert contents(tmp_path) == before


def test_restore_keeps_each_edited_file_beside_the_restored_one(folder):
    first, second, third = answered(WRONG), answered(RIGHT), answered({"inside": "return image"})
    write(folder, {LESSON: first, "notes.txt": b"old"})
    for notebook in (second, second, third):
        restore({LESSON: notebook, "notes.txt": b"new"})
    assert contents(folder) == {
        START_PAGE: encoded(fresh(START_PAGE)),
        LESSON: encoded(third),
        "05-views-and-copies-before-restore.ipynb": encoded(first),
        "05-views-and-copies-before-restore-2.ipynb": encoded(second),
        "notes.txt": b"new",
        "notes-before-restore.txt": b"old",
    }


def test_an_unedited_lesson_displaces_nothing_and_is_not_kept(folder):
    restore({LESSON: answered(RIGHT)})
    restore({LESSON: fresh()})
    assert contents(folder) == {START_PAGE: encoded(fresh(START_PAGE)), LESSON: encoded(answered(RIGHT))}


def test_a_folder_that_a_mac_zipped_again(folder):
    files = {f"work/{LESSON}": answered(RIGHT), "work/XX.txt": b"x", "work/.DS_Store": b"", "__MACOSX/work/._a": b""}
    restore(zipped(files).replace(b"XX.txt", "é.txt".encode()))  # UTF-8, but not flagged as such.
    assert sorted(contents(folder)) == [START_PAGE, LESSON, "é.txt"]
    assert contents(folder)[LESSON] == encoded(answered(RIGHT))


def test_an_unzipped_folder_and_windows_slashes(folder, tmp_path):
    main(["restore", str(write(tmp_path / "unzipped", {"a/b.txt": b"1"}))])
    restore({f"work\\{LESSON}": answered(RIGHT), "work\\a\\c.txt": b"2"})
    assert sorted(contents(folder)) == [START_PAGE, LESSON, "a/b.txt", "a/c.txt"]


def test_a_notebook_from_the_download_button_gets_its_pictures_back(folder):
    notebook = answered(RIGHT)
    data = {WIDGET_REFERENCE: {"model_id": "1"}, "text/html": '<img class="tensorkit-picture">'}
    notebook["cells"][1]["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": data}]
    write(Path(), {f"{LESSON}.json": notebook})
    main(["restore", f"{LESSON}.json"])
    assert list(json.loads(contents(folder)[LESSON])["cells"][1]["outputs"][0]["data"]) == ["text/html"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_that_notepad_saved_comes_back_as_utf_8(encoding, folder):
    restore({LESSON: encoded(answered(RIGHT)).decode().encode(encoding)})
    assert json.loads((folder / LESSON).read_text(encoding="utf-8")) == answered(RIGHT)


def declaring(size, content):
    """The zip of one file, with a false size for that file."""
    field = content.index(b"PK\1\2") + 24
    return content[:field] + struct.pack("<I", size) + content[field + 4 :]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({LESSON: answered(RIGHT), "../escaped": b""}), "would land outside"),
        (lambda: zipped({LESSON: answered(RIGHT), "a\\..\\..\\escaped": b""}), "would land outside"),
        (lambda: zipped({LESSON: answered(RIGHT), f"{Path.cwd().as_posix()}/escaped": b""}), "would land outside"),
        (lambda: declaring(4_000_000_000, zipped({LESSON: b"x"})), "would unpack to 4,000 MB"),
        (lambda: declaring(10, zipped({LESSON: bytes(10**6)})), "damaged inside the zip"),
        (lambda: zipped({f"{i}.ipynb": b"" for i in range(5001)}), "holds 5,001 files"),
        (lambda: zipped({LESSON: answered(RIGHT)}, zipfile.ZIP_BZIP2), "compressed in an unusual way"),
        (lambda: zipped({LESSON: answered(RIGHT)})[:-30], "only part of one"),
        (lambda: zipped({"holiday.jpg": b""}), "holds no notebook"),
        (lambda: zipped({LESSON: {**answered(RIGHT), "nbformat": "4"}}), "Jupyter could not open it"),
        (lambda: zipped({LESSON: fresh(), "a/" * 1500 + "b": b""}), "folders deep"),
        (lambda: b"", "not a zip"),
    ],
)
def test_a_bad_zip_writes_nothing(make, cause, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match=cause):
        restore(make())
    Path("work.zip").unlink()
    assert contents(tmp_path) == before


def test_one_damaged_notebook_stops_no_other_and_replaces_nothing(folder):
    with pytest.raises(SystemExit, match=f"{START_PAGE}: it is not a notebook"):
        restore({START_PAGE: b'{"cells": [', LESSON: answered(RIGHT)})
    assert contents(folder) == {START_PAGE: encoded(fresh(START_PAGE)), LESSON: encoded(answered(RIGHT))}


def test_a_full_disk_loses_nothing(folder, monkeypatch):
    before = contents(write(folder, {LESSON: answered(RIGHT)}))

    def write_half(path, content):
        path.write_text("half", encoding="utf-8")
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(SystemExit, match="No space"):
        main(["reset", "5"])
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["5", "05", "views", LESSON, f"my-lessons/{LESSON}"])
def test_reset_keeps_an_edited_or_damaged_copy_and_no_other(name, folder):
    for content in (answered(RIGHT), fresh(), b"damaged"):
        write(folder, {LESSON: content})
        main(["reset", name])
    assert contents(folder) == {
        START_PAGE: encoded(fresh(START_PAGE)),
        LESSON: cleared(find_lesson("5")).encode(),
        "05-views-and-copies-before-reset.ipynb": encoded(answered(RIGHT)),
        "05-views-and-copies-before-reset-2.ipynb": b"damaged",
    }


def test_reset_keeps_the_install_cell(tmp_path):
    copy_lessons(tmp_path / "colab", "https://example.org/tensorkit.zip")
    path = tmp_path / "colab" / LESSON
    given = path.read_bytes()
    path.write_bytes(given.replace(b"return ...", b"return 1"))
    main(["reset", "5", "colab"])
    assert path.read_bytes() == given
