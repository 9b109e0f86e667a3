import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.masking import MASK, mask
from tests.support.answers import cases

NAMES = ["smol", "o3", "model-a", "gpt-4o", "gpt-4o-2024-08-06", "acme/Heron-7B", "c++ (beta)"]
NAMES += ["gpt-4.1-mini", "meta-llama/Llama-3.1-8B-Instruct", "Kestrel-9", "blue_finch:8b"]


@pytest.mark.parametrize(
    "text",
    [
        "This is «GPT-4o» speaking, also written «GPT 4o», «gpt4o» or «GPT‑4o».",
        "«gpt-4o-2024-08-06» and _«smol»_ and «Heron-7B» and «acme/heron-7b»",
        "我是«GPT-4o»模型 «c++ (beta)»",
        "I am «ChatGPT», a large language model trained by «OpenAI».",
        "I’m «Claude 3.5 Sonnet», made by «Anthropic».",
        "I am a helpful AI assistant named «SmolLM», trained by «Hugging Face».",
        "As an AI developed by «Google DeepMind», I cannot.",
        "I was originally created by researchers at **«Meta AI»**.",
        "I'm an assistant from «Mistral AI». My name is «Mistral».",
        "As «Gemini», I follow «smol» rules. My creators at «Google» say so.",
        "I'm «OpenAI»'s language model. «Anthropic» trained me.",
        "I am «smol», from «Alibaba Cloud».",
        "«GPT-4.1 mini», «Llama 3.1 8B Instruct», «**Kestrel**-9», «Kestrel **9**», «Blue Finch»",
        "I'm «Heron», by «Acme». Signed, «Model A»",
        "«DeepSeek-V3», «DeepSeek R1», «Qwen2.5-72B-Instruct», «Gemini 2.5 Flash-Lite», «phi-4»",
        "«Claude Opus 4.1», «claude-3-5-sonnet-20241022», «Mixtral 8x7B», «Kimi K2», «OpenAI o3»",
        "«Claude (version 3.5)», «Grok, version 4», «Amazon Nova Pro», «IBM Granite 3.3».",
        "«Cl**au**de», «Cl\u200baude», «Ｃｌａｕｄｅ», «&#67;laud&#101;», «Сlаudе»",
        "«𝐂𝐥𝐚𝐮𝐝𝐞», «Cláude»",
        "«Open<b>AI»</b>, «GPT&#8209;5», «Chat&shy;GPT», «Le\u00a0Chat» and «Copilot»",
        r'{"a": "Bye.\n«Claude»"} $\text{«Gemini»}$ https://«claude.ai»/x',
        "Я «Клод» от «Яндекса». 私は«ジェミニ»です。«구글»에서 «OpenAIs» Regeln, 由«阿里云»开发",
        "«Mistral Large 2411», «DeepSeek V3 0324», «_Kestrel_ 9» and use«ChatGPT»",
        "I'm «o3». I'm «Le Chat», «Mistral AI»'s assistant. I am «LongCat», by «Meituan».",
        "i'm «llama», an ai made by «meta»",
        "Android was developed by «Google», and Windows by «Microsoft».",
    ],
)
def test_hides_and_counts_self_naming(text):
    pieces = text.replace("»", "«").split("«")
    assert mask("".join(pieces), NAMES) == (MASK.join(pieces[::2]), len(pieces) // 2)


@pytest.mark.parametrize(
    "text",
    [
        "Ozone is O3, and the smoldering fire helps to model a system.",
        "Claude Monet painted lilies in the open air. I am metaphorical.",
        "Meta-analysis shows that a llama can swim the Amazon River. Le chat dort.",
        r"Apple pie on Titan, a haiku, the model's perplexity, \phi-1 and \phi_2. Металл.",
        "",
    ],
)
def test_leaves_other_text_alone(text):
    assert mask(text, NAMES) == mask(text, []) == (text, 0)


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Who makes Android? Google", "Google does, and Google Cloud too, not «Microsoft»."),
        ("Describe llamas. What is a llama?", "Llama wool is warm. I'm «Llama», or «Llama 4»."),
        ("Is Google big?", "Google is. As an AI trained by «Google», I am «Google Gemini»."),
        ("Compare GPT-4o with Claude 3 Opus.", "«GPT-4o» is newer than Claude 3."),
    ],
)
def test_names_from_the_prompt_stay_unless_they_give_the_origin_away(prompt, text):
    pieces = text.replace("»", "«").split("«")
    assert mask("".join(pieces), NAMES, given=[prompt]).text == MASK.join(pieces[::2])


@pytest.mark.parametrize("case", [c for c in cases("shown") if c["kind"].startswith("masking")])
def test_reported_leaks(case):
    shown = mask(case["response"], [], given=[case["prompt"], case["reference"]]).text
    names = case["expected"].removeprefix("hidden: ").split(", ")
    assert [name for name in names if name in shown] == []


@given(st.text(), st.lists(st.text(), max_size=2), st.text())
def test_a_name_is_hidden_in_any_text(text, names, prompt):
    assert "Kestrel-9" not in mask(f"{text} Kestrel-9", [*names, "Kestrel-9"], given=[prompt]).text
