"""Public crowd ratings go in through import_ratings, and their known α comes out of analyze."""

import pytest

pytestmark = pytest.mark.slow

ORDINAL_ALPHA = {
    # "From Sentence to Action" (2023), as published in JUDGE-BENCH.
    "recipes": {
        "grammar": 0.415127,
        "fluency": 0.432398,
        "verbosity": 0.399142,
        "structure": 0.398558,
        "success": 0.362716,
        "overall": 0.435101,
    },
    # Novikova, Dušek and Rieser (2018), setup 1, computed with the krippendorff package.
    "rankme": {"informativeness": 0.778256, "naturalness": -0.058636, "quality": -0.065571},
}


@pytest.mark.parametrize("name", ORDINAL_ALPHA)
def test_imported_ratings_give_the_published_alpha(site, shared, name):
    site.run("import_ratings", name, shared / "public" / name / "ratings.csv", "--scale", "1-6")
    reliability = site.json("analyze", name)["reliability"]
    alphas = {entry["criterion"]: entry["alpha"] for entry in reliability}
    assert alphas == pytest.approx(ORDINAL_ALPHA[name], abs=1e-6)
