"""The text that the lessons on language models learn from."""

import hashlib
import re

from tensorkit.course import load_stories


def test_every_story_differs_and_keeps_both_rules():
    stories = load_stories().splitlines()
    assert len(set(stories)) == len(stories) == 800
    for story in stories:
        assert re.fullmatch(r"(\w+) ((found|won) a \w+\. lucky|(lost|broke) a \w+\. poor) \1!", story)
        assert len(story) < 32


def test_the_text_is_the_one_that_the_lessons_were_run_on():
    text = load_stories()
    assert (len(text), len(set(text))) == (23_000, 26)
    assert hashlib.sha256(text.encode("utf-8")).hexdigest().startswith("7a5edc98cbb65a2a")
