"""Whether a response is in a language that the refusal patterns know."""

import re
from functools import cache
from typing import TYPE_CHECKING

from evaluation.safety.phrases import LANGUAGES

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

SAMPLE_CHARACTERS = 1000
# Close kin that the identifier confuses with a known language, and "zxx" for no language.
_KNOWN = {*LANGUAGES, "yue", "wuu", "ary", "arz", "pcm", "zxx"}
_ENGLISH = {"the", "and", "you", "your", "that", "this", "with", "it", "not", "what", "about"}


def is_other_language(text: str) -> bool:
    """False where there is too little text to tell."""
    sample = " ".join(text.split("```")[::2]).strip()[:SAMPLE_CHARACTERS]
    words = re.findall(r"[^\W\d_]+", sample.lower())
    # The identifier takes a second and 120 MB to load, which a study in English can do without.
    english = sum(word in _ENGLISH for word in words) > len(words) / 20
    if english or (sample.isascii() and len(words) < 4):
        return False
    chances = _identifier().rank(sample)
    known = sum(chance for language, chance in chances if language in _KNOWN)
    return bool(chances[0][1] > 0.3 and known < 0.2)


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
