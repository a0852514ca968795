"""`view.save(path)`. What the page then does is in tests/browser/test_saved_pages.py."""

import errno
from pathlib import Path

import pytest

import tensorkit as torch
from tensorkit_widgets import BroadcastView, DeviceView, GraphView, MemoryView, PromotionView, StrideExplorer

MAKERS = [
    lambda x: BroadcastView(x, x),
    lambda x: DeviceView(x=x),
    lambda x: GraphView(x.sum()),
    lambda x: MemoryView(x=x),
    lambda x: PromotionView("add", x, 1),
    StrideExplorer,
]


@pytest.mark.parametrize("make", MAKERS)
def test_every_widget_saves_a_page_and_a_still_picture(make, tmp_path):
    view = make(torch.ones(2, requires_grad=True))
    view.save(str(tmp_path / "slide.svg"))
    view.close()
    view.save(tmp_path / "slide.HTML")
    assert (tmp_path / "slide.svg").read_text(encoding="utf-8") == view.to_svg()
    assert "<title>slide</title>" in (tmp_path / "slide.HTML").read_text(encoding="utf-8")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "error", "words"),
    [
        ("slide.png", ValueError, "'slide.png' ends in neither"),
        ("slide", ValueError, "ends in neither"),
        ("missing/slide.html", FileNotFoundError, "there is no folder 'missing'"),
        (None, TypeError, "takes the name of a file"),
    ],
)
def test_another_kind_of_name_is_refused(name, error, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=words):
        MemoryView(x=torch.ones(2)).save(name)
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_leaves_the_older_file(tmp_path, monkeypatch):
    def fill_the_disk(path, content, **_):
        path.write_bytes(content[:10].encode())
        raise OSError(errno.ENOSPC, "No space left on device")

    slide = tmp_path / "slide.html"
    slide.write_bytes(b"older")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(OSError, match=r"No space left on device: .*slide\.html"):
        MemoryView(x=torch.ones(2)).save(slide)
    assert list(tmp_path.iterdir()) == [slide]
    assert slide.read_bytes() == b"older"
