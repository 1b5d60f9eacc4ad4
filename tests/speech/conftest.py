import shutil

import pytest

from pedagogy.speech import load_corpus


@pytest.fixture(scope="session")
def sample():
    return load_corpus()


@pytest.fixture(scope="session")
def sentence(sample):
    """Bright sunshine shimmers on the ocean."""
    return next(r for r in sample.recordings if (r.speaker, r.name) == ("falk0", "sx6"))


@pytest.fixture
def put(tmp_path, sentence):
    """Copy the sentence's files into the test's folder. Suffixes pick the files; audio is FLAC."""

    def copy(*names):
        for name in names:
            target = tmp_path / name
            suffix = target.suffix.lower()
            source = sentence.path.with_suffix(suffix if suffix in (".phn", ".txt") else ".flac")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        return tmp_path / names[0]

    return copy
