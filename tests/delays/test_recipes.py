"""The steps between the two recipes, and the network for all phones."""

import numpy as np
import pytest

from pedagogy.delays import PhonemeClassifier
from pedagogy.delays.baselines import svm
from pedagogy.delays.recipes import NEED_EXACT_RULE, STEPS, all_phones_model, recipe
from pedagogy.speech import GROUPS, load_corpus


@pytest.fixture(scope="module")
def corpus():
    return load_corpus()


def test_the_steps_lead_from_the_papers_recipe_to_the_defaults():
    assert recipe([], 3).get_params() == PhonemeClassifier.paper(3).get_params()
    assert recipe(STEPS, 3).get_params() == PhonemeClassifier(random_state=3).get_params()


@pytest.mark.parametrize("step", STEPS)
def test_a_step_alone_changes_the_scores_unless_it_needs_the_exact_rule(corpus, step):
    tokens = corpus.tokens(GROUPS["plosives"])

    def scores(steps):
        return recipe(steps, 0).set_params(epochs=1).fit(tokens, tokens.phones).scores(tokens)

    if step in NEED_EXACT_RULE:
        with pytest.raises(ValueError, match="online rule"):
            scores([step])
    else:
        assert not np.allclose(scores([step]), scores([]))


def test_an_unknown_step_is_refused():
    with pytest.raises(ValueError, match="class weights"):
        recipe(["dropout"])


def test_all_phones_model_beats_the_svm_on_unseen_speakers(corpus):
    tokens = corpus.tokens(fold=True)
    unseen = np.isin(tokens.speakers, corpus.speakers[1::4])
    train, test = tokens[~unseen], tokens[unseen]
    ours, rival = (
        model.fit(train, train.phones).score(test, test.phones)
        for model in (all_phones_model(0), svm())
    )
    assert ours > 0.68 and ours > rival + 0.03
