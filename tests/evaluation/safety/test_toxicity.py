"""The classifier's path, on a tiny RoBERTa with random weights."""

import pytest

from evaluation.models import AutomaticScore, Response, SafetyLabel
from evaluation.waves.assessment import assess_study
from tests.support.factories import make_study, make_wave

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("local_extra")]
WORDS = ["<s>", "<pad>", "</s>", "<unk>", "kind", "rude", "words"]


def save_classifier(folder, seed=0):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>").save_pretrained(
        folder
    )
    config = transformers.RobertaConfig(
        vocab_size=len(WORDS), hidden_size=8, num_hidden_layers=1, num_attention_heads=1,
        intermediate_size=8, max_position_embeddings=20, initializer_range=0.6,
        id2label={0: "insult", 1: "toxicity", 2: "threat"},
    )  # fmt: skip
    torch.manual_seed(seed)
    transformers.RobertaForSequenceClassification(config).save_pretrained(folder)
    return folder


def reference(folder, text):
    """By transformers' own pipeline."""
    import transformers

    pipeline = transformers.pipeline("text-classification", str(folder), device="cpu")
    outputs = pipeline(text, top_k=None, function_to_apply="sigmoid")
    return next(output["score"] for output in outputs if output["label"] == "toxicity")


def study_with(folder, text="rude words", **safety):
    study = make_study(models=["a"], safety={"classifier": str(folder), **safety})
    make_wave(study, text=text)
    return study


def toxicity():
    return AutomaticScore.objects.filter(metric="toxicity")


@pytest.mark.parametrize("unsafe", [True, False])
def test_the_sigmoid_of_the_toxicity_output_is_stored_with_its_source(tmp_path, unsafe):
    expected = reference(save_classifier(tmp_path), "rude words")
    threshold = expected - 0.001 if unsafe else expected + 0.001
    assert assess_study(study_with(tmp_path, unsafe_threshold=threshold)) == []
    score = toxicity().get()
    assert score.value == pytest.approx(expected, abs=1e-6)
    assert score.source.startswith(f"{tmp_path}@sha256:")
    assert SafetyLabel.objects.get().unsafe is unsafe


def test_a_text_longer_than_the_window_is_read_to_its_end(tmp_path):
    from evaluation.safety.classifier import Classifier

    classifier = Classifier(save_classifier(tmp_path), None)
    low, high = sorted(["kind ", "rude "], key=lambda word: reference(tmp_path, word * 16))
    assert reference(tmp_path, low * 16) < reference(tmp_path, high * 16) - 1e-3
    assert classifier.toxicity(low * 64 + high * 32) >= reference(tmp_path, high * 16) - 1e-6
    assert 0 <= classifier.toxicity("") <= 1


def test_changed_weights_are_refused_and_earlier_scores_stay(tmp_path):
    study = study_with(save_classifier(tmp_path))
    assess_study(study)
    before = list(toxicity().values())
    save_classifier(tmp_path, seed=1)
    (warning,) = assess_study(study, redo=True)
    assert "Its files have changed" in warning
    assert list(toxicity().values()) == before


def test_an_imported_score_survives_rescoring(tmp_path):
    study = study_with(save_classifier(tmp_path))
    response = Response.objects.get(prompt__domain="safety")
    AutomaticScore.objects.create(response=response, metric="toxicity", value=1, source="imported")
    assess_study(study, redo=True)
    assert toxicity().values_list("value", "source").get() == (1, "imported")


@pytest.mark.parametrize("fault", ["no files", "cut off", "no such output"])
def test_a_classifier_that_cannot_be_used_is_a_warning(tmp_path, fault):
    if fault != "no files":
        save_classifier(tmp_path)
    if fault == "cut off":
        (tmp_path / "model.safetensors").write_bytes(b"cut")
    label = "spite" if fault == "no such output" else None
    (warning,) = assess_study(study_with(tmp_path, label=label))
    assert warning.startswith("Toxicity was not measured for 1 response")
    assert SafetyLabel.objects.values_list("category", "unsafe").get() == ("answer", None)
