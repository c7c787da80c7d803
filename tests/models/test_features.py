import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from precofact.models.features.lexical import count, lexical_features, tfidf_cosine
from precofact.models.features.names import COUNTS, NAMES
from precofact.models.features.scaling import Scaler
from precofact.pipeline.flow import feature_stages
from precofact.pipeline.stage import load_stages
from precofact.schema.cases import Case
from precofact.schema.records import Record


def test_counts():
    counted = count('The EU said "no new deal" to @bo. See #news now')
    assert dict(zip(COUNTS, counted, strict=True)) == {
        "characters": 47,
        "words": 11,
        "capitals": 4,
        "capital_words": 1,
        "punctuation": 5,
        "quoted_words": 3,
        "sentences": 2,
        "unique_words": 11,
        "hashtags": 1,
        "mentions": 1,
        "stop_words": 5,
    }


def test_counts_are_summed_and_similarities_averaged():
    features = lexical_features(
        Case("red car", ("a red bus",), ["who?", "why not?"], ["ab", "cd"], ["ab", ""])
    )
    assert (features["question_words"], features["text_rouge"], features["answer_fuzz"]) == (
        3,
        0.5,
        0.5,
    )


def test_tfidf_is_scikit_learns(rows):
    for row in rows:
        claim, evidence = TfidfVectorizer().fit_transform([row["claim"], row["evidence"]]).toarray()
        assert tfidf_cosine(row["claim"], row["evidence"]) == pytest.approx(claim @ evidence)


def test_a_record_alone_gets_the_features_it_gets_in_a_batch(recipe, rows):
    cases = [Case.with_answers_of(Record(**row)) for row in rows[:6]]
    cases += [Case("?", ('“a "' * 300_000,)), Case("a", ("b",), ["c?"], [""], [""])]
    advance = load_stages(feature_stages(recipe.features))

    def extract(batch):
        return np.array([[case.features[name] for name in NAMES] for case in advance(batch)])

    together = extract(cases)
    assert together.shape == (8, len(set(NAMES))) == (8, 65)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(
        together[:6], np.vstack([extract([case]) for case in cases[:6]]), atol=1e-5
    )


@pytest.mark.parametrize(
    ("scaling", "expected"), [("none", [5, 99, 7]), ("0..1", [0.5, 1, 0]), ("-1..1", [0, 1, -1])]
)
def test_scaling_is_fitted_and_clips(scaling, expected):
    scaler = Scaler.fit(scaling, [[0, 0, 3], [10, 10, 3]])
    assert scaler(np.array([[5, 99, 7]])).tolist() == [expected]
