import os
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from pedagogy.speech import files, load_corpus
from pedagogy.speech.corpus import CORE_SPEAKERS
from pedagogy.speech.problems import FileProblem
from pedagogy.speech.textgrid import format_textgrid

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize(
    "names",
    [
        ("TIMIT/TRAIN/DR3/FALK0/SX6.WAV", "TIMIT/TRAIN/DR3/FALK0/SX6.PHN"),
        ("my copy [é]/dr3/Falk0/SX6.wav", "my copy [é]/dr3/Falk0/sx6.PHN"),
        ("FALK0/SX6.WAV", "FALK0/SX6.WAV.wav", "FALK0/SX6.PHN"),
        ("falk0/sx6.wav", "falk0/sx6.phn", "falk0/._sx6.wav", "__MACOSX/sx6.wav", ".DS_Store"),
        ("dr3-falk0/sx6.sph", "dr3-falk0/sx6.phn"),
        ("DR3_FALK0_SX6.wav", "DR3_FALK0_SX6.phn"),
        ("falk0/wav/sx6.wav", "falk0/labels/sx6.phn"),
        ("a/falk0/sx6.wav", "a/falk0/sx6.phn", "b/falk0/sx6.wav", "b/falk0/sx6.phn"),
    ],
)
def test_layouts_give_the_same_recording(tmp_path, put, sentence, names):
    put(*names)
    corpus = load_corpus(tmp_path)
    (recording,) = corpus.recordings
    assert (recording.speaker, recording.name) == ("falk0", "sx6")
    assert recording.labels == sentence.labels
    np.testing.assert_array_equal(recording.frames, sentence.frames)
    assert bool(corpus.skipped) == (len(names) > 2)


def test_a_flat_folder_is_one_speaker(put, monkeypatch):
    folder = put("me/take.1.wav", "me/take.1.phn", "me/take.2.wav", "me/take.2.phn").parent
    monkeypatch.chdir(folder)
    corpus = load_corpus(".")
    assert (corpus.speakers, [r.name for r in corpus.recordings]) == (["me"], ["take.1", "take.2"])
    monkeypatch.chdir(folder.parent)
    assert len(corpus.tokens("b")[0].audio()) == 515


@pytest.mark.skipif(os.name == "nt", reason="links need special rights on Windows")
def test_links_are_followed_once(tmp_path, put):
    put("elsewhere/x.wav", "elsewhere/x.phn")
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/anna").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "corpus/loop").symlink_to(tmp_path / "corpus")
    assert [r.speaker for r in load_corpus(tmp_path / "corpus").recordings] == ["anna"]


def test_splits(tmp_path, put):
    for folder in ("TRAIN/DR1/FCJF0", "TEST/DR1/MDAB0", "TEST/DR1/FAKS0"):
        put(f"{folder}/SX6.WAV", f"{folder}/SX6.PHN")
    corpus = load_corpus(tmp_path)
    assert corpus.split("train").speakers == ["fcjf0"]
    assert corpus.split("test").speakers == ["faks0", "mdab0"]
    with pytest.warns(UserWarning, match="core test set lacks fdhc0"):
        assert corpus.split("core").speakers == ["mdab0"]
    put("TEST/FCJF0/SX7.WAV", "TEST/FCJF0/SX7.PHN")
    with pytest.warns(UserWarning, match="both train/ and test/.*fcjf0"):
        load_corpus(tmp_path).split("test")
    assert sorted(name[0] for name in CORE_SPEAKERS) == ["f"] * 8 + ["m"] * 16


@pytest.mark.parametrize(("part", "message"), [("test", "GroupKFold"), ("dev", "must be one of")])
def test_a_missing_split(sample, part, message):
    with pytest.raises(ValueError, match=message):
        sample.split(part)


def test_a_textgrid_beside_a_transcript(tmp_path, put):
    put("x.wav")
    (tmp_path / "x.lab").write_bytes(b"The end")
    phones = [(0, 0.5, ""), (0.5, 1, "DH"), (1, 1.5, "AH0"), (1.5, 2, "spn")]
    grid = format_textgrid({"words": [(0, 2, "the")], "segments": phones}, 2)
    (tmp_path / "x.TextGrid").write_text(grid, encoding="utf-8")
    with pytest.warns(UserWarning, match="not phones: 'spn'"):
        corpus = load_corpus(tmp_path, tier="segments")
    (recording,) = corpus.recordings
    assert recording.labels == [(0.5, 1, "dh"), (1, 1.5, "ax")]
    assert (recording.text, recording.words) == ("The end", [(0, 2, "the")])
    assert "'spn':1" in repr(corpus)


def test_another_rate(tmp_path, put, sentence):
    soundfile.write(tmp_path / "x.wav", soxr.resample(sentence.audio(), 16000, 48000), 48000)
    put("x.phn")
    with pytest.raises(ValueError, match="x.phn: counts samples at 16000 Hz"):
        load_corpus(tmp_path)
    rows = (f"{round(a * 48000)} {round(b * 48000)} {phone}\n" for a, b, phone in sentence.labels)
    (tmp_path / "x.phn").write_bytes("".join(rows).encode())
    assert load_corpus(tmp_path).recordings[0].labels == sentence.labels


@pytest.mark.parametrize("last", ["39000 39400 s", "39000 90000 h#"])
def test_a_harmless_overrun_is_clipped(tmp_path, put, sentence, last):
    put("x.wav")
    (tmp_path / "x.phn").write_bytes(f"0 39000 aa\n{last}".encode())
    assert load_corpus(tmp_path).recordings[0].labels[-1][1] == sentence.duration


@pytest.mark.parametrize(
    ("name", "content", "message", "kept"),
    [
        ("bad.phn", "0 30000 aa\n30000 60000 s", "past the end", False),
        ("bad.phn", "0 39000 aa\n0 39000 aa", "overlap", False),
        ("bad.phn", "0 39000 hello", "no phone labels, only 'hello'", False),
        ("bad.phn", "", "empty", False),
        ("bad.txt", "Some words", "pedagogy align", False),
        ("bad.lab", "Some words", "pedagogy align", False),
        ("bad.csv", "", "no .phn, .TextGrid or .lab", False),
        ("bad.phn", "0 4000 aa", "labels stop at 0.25 s", True),
        ("bad.phn", "0 0 b\n0 39000 aa", "no length", True),
    ],
)
def test_nothing_is_dropped_in_silence(tmp_path, put, name, content, message, kept):
    put("good.wav", "good.phn", "bad.wav")
    (tmp_path / name).write_bytes(content.encode())
    with pytest.warns(UserWarning, match=rf"bad\.\w+: .*{message}"):
        corpus = load_corpus(tmp_path)
    assert len(corpus.recordings) == 1 + kept
    assert message in pickle.loads(pickle.dumps(corpus)).skipped[0].reason
    assert "bad." in repr(corpus)


@pytest.mark.parametrize(("length", "message"), [(39118, "silence"), (0, "25 ms"), (300, "25 ms")])
def test_recordings_without_sound(tmp_path, put, length, message):
    put("x.phn")
    soundfile.write(tmp_path / "x.wav", np.zeros(length), 16000)
    with pytest.raises(ValueError, match=f"x.wav: .*{message}"):
        load_corpus(tmp_path)


def test_a_converted_copy_stands_in_for_an_unreadable_file(tmp_path, put):
    put("X.WAV.wav", "X.PHN")
    (tmp_path / "X.WAV").write_bytes(b"not sound")
    assert load_corpus(tmp_path).recordings[0].path.name == "X.WAV.wav"


def test_wrong_folders(tmp_path, put, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no folder .*nowhere"):
        load_corpus(tmp_path / "nowhere")
    with pytest.raises(ValueError, match="no audio files"):
        load_corpus(tmp_path)
    with pytest.raises(NotADirectoryError, match="is a file"):
        load_corpus(put("x.phn", "y.phn"))
    with pytest.raises(ValueError, match="x.phn, y.phn: no recording"):
        load_corpus(tmp_path)
    monkeypatch.setattr(files, "MAX_FILES", 1)
    with pytest.raises(ValueError, match="over 1 files"):
        load_corpus(tmp_path)


@pytest.mark.parametrize(
    ("contents", "closure"),
    [
        ({"a/1.phn": "h# b aa"}, [False]),
        ({"a/1.phn": "pau b aa"}, [True]),
        ({"a/1.phn": "bcl b", "b/2.phn": "b aa"}, [False, False]),
        ({"a/1.phn": "h# b", "b/2.phn": "h# " + "b aa " * 10}, [True, True]),
        ({"a/1.phn": "bcl b", "b/2.phn": "b aa " * 10, "b/3.phn": "b"}, [False, True, True]),
        ({"a/1.phn": "bcl b", "a/2.lab": "b aa"}, [False, True]),
    ],
)
def test_the_closure_convention(tmp_path, put, contents, closure):
    for name, phones in contents.items():
        put(name[:-3] + "wav")
        step = 32000 // len(phones.split()) * (625 if name.endswith("lab") else 1)
        rows = (f"{i * step} {(i + 1) * step} {phone}\n" for i, phone in enumerate(phones.split()))
        (tmp_path / name).write_bytes("".join(rows).encode())
    found = {token.path: token.closure for token in load_corpus(tmp_path).tokens("b")}
    assert list(found.values()) == closure


def test_the_summary_keeps_names_as_text(sample):
    assert all(text in repr(sample) for text in ("160, 8.2 minutes", "16: faem0", " b:74 "))
    problem = FileProblem(sample.folder / Path("<img src=x>\x1b.wav"), "<script>")
    corpus = replace(sample, skipped=[problem])
    assert "&lt;img src=x&gt;\\x1b.wav: &lt;script&gt;" in corpus._repr_html_()
    assert "\x1b" not in repr(corpus)
