"""The record of a network's delays, and tokens cut short."""

import numpy as np
import pytest

from pedagogy.delays import PhonemeClassifier
from pedagogy.delays.maps import cut_short, delay_maps
from pedagogy.speech import GROUPS, load_corpus


@pytest.fixture(scope="module")
def vowels():
    return load_corpus().tokens(GROUPS["vowels"])


def test_maps_run_from_adjacent_delays_to_each_seeds_trained_network(vowels):
    maps = delay_maps(vowels, seeds=[3, 4], epochs=2)
    model = PhonemeClassifier.paper(4, epochs=2).fit(vowels, vowels.phones)
    assert maps.shape == (2, 3, 20, 13, 3)
    assert np.all(maps[:, 0] == [0, 1, 2])
    assert np.array_equal(maps[1, -1], model.network_.tau[0])
    assert not np.array_equal(maps[0, -1], maps[1, -1])


@pytest.mark.parametrize("frames", [1, 5, 1000])
def test_a_cut_token_keeps_its_first_frames(vowels, frames):
    for token, cut in zip(vowels, cut_short(vowels, frames), strict=True):
        assert np.array_equal(cut.frames, token.frames[:frames])


def test_a_token_cannot_be_cut_to_nothing(vowels):
    with pytest.raises(ValueError, match="frames"):
        cut_short(vowels, 0)


def test_a_delay_that_reaches_past_every_tokens_start_never_moves(vowels):
    start, *_, end = delay_maps(cut_short(vowels, 2), [0], initial_delays="random", epochs=3)[0]
    far = start > 2.5
    assert np.array_equal(start[far], end[far])
    assert not np.array_equal(start[~far], end[~far])
