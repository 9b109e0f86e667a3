"""Well-known makers, models and assistants. A space in a name is optional in the text."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


# Hidden in any letter case.
DISTINCT = _names("""
    open ai, azure open ai, chat open ai, chat gpt, gpt, instruct gpt, o1 mini, o1 preview, o1 pro,
    o3 mini, o3 pro, o4 mini, dall e, anthropic, chat anthropic, claude, google, deep mind, gemini,
    gemma, code gemma, facebook, meta ai, meta llama, code llama, tiny llama, microsoft, mistral,
    mixtral, ministral, codestral, devstral, pixtral, mistralai, alibaba, aliyun, ali cloud, qwen,
    qwq, tongyi, qianwen, damo academy, deep seek, hugging face, smol lm, xai, x.ai, nvidia,
    nemotron, baidu, ernie bot, wenxin, tencent, hunyuan, byte dance, doubao, kimi, moonshot ai,
    zhipu, chat glm, z.ai, ai21, databricks, dbrx, mosaic ml, stability ai, stable lm, eleuther,
    lmsys, olmo, allen ai, ai2, allen institute for ai, nous research, nous hermes, 01.ai,
    baichuan, intern lm, step fun, sense time, iflytek, yandex, giga chat, sberbank, hyper clova,
    exaone, lg ai research, sarvam, aleph alpha, inflection ai, reka ai, liquid ai, wizard lm,
    technology innovation institute, watsonx, bing chat, apple intelligence, character.ai,
    ant group, meituan, longcat, apertus, swiss ai initiative,
    通义, 通義, 千问, 千問, 阿里云, 阿里雲, 阿里巴巴, 达摩院, 深度求索, 文心一言, 文心大模型, 百度,
    腾讯, 騰訊, 混元, 字节跳动, 字節跳動, 豆包, 月之暗面, 智谱, 智譜, 百川智能, 零一万物, 讯飞,
    阶跃星辰, 稀宇科技, 商汤科技, 谷歌, 微软, 微軟, 英伟达, 脸书, 克劳德, 克勞德,
    オープン ai, オープンエーアイ, チャット gpt, アンソロピック, アンスロピック, クロード, グーグル,
    ジェミニ, マイクロソフト, コパイロット, ミストラル, アリババ, ディープシーク, ディープマインド,
    오픈 ai, 오픈에이아이, 챗 gpt, 챗지피티, 앤트로픽, 앤스로픽, 클로드, 구글, 제미나이, 제미니,
    마이크로소프트, 코파일럿, 미스트랄, 알리바바, 딥시크, 딥마인드, 네이버, 클로바,
    опен аи, опен эй ай, чат gpt, чат гпт, чат джипити, антропик, клод, гугл, джемини, гемини,
    майкрософт, мистраль, алибаба, дипсик, квен, яндекс, гигачат, сбербанк,
    أوبن إيه آي, أوبن أي آي, جي بي تي, أنثروبيك, كلود, جوجل, غوغل, جيميني, جيميناي, مايكروسوفت,
    ميسترال, علي بابا, ديب سيك, ओपन एआई, चैट जीपीटी, जीपीटी, एंथ्रोपिक, एन्थ्रोपिक, क्लॉड, क्लाउडे,
    गूगल, जेमिनी, माइक्रोसॉफ्ट, अलीबाबा, डीपसीक, ওপেন এআই, চ্যাট জিপিটি, অ্যানথ্রোপিক, ক্লড, গুগল, জেমিনি
""")

# Also ordinary words: hidden with a capital, with a version, or in talk of an AI.
ALSO_WORDS = _names("""
    meta, llama, amazon, bard, grok, copilot, co-pilot, le chat, cohere, vicuna, command r
""")

# Mostly ordinary words: hidden with a capital and a version, or with a capital in talk of an AI.
MOSTLY_WORDS = _names("""
    phi, glm, ibm, aws, tii, yi, opus, sonnet, haiku, nova, titan, granite, falcon, jamba, ernie,
    command a, aya, sonar, perplexity, minimax, moonshot, magistral, palm, lamda, codex, hermes,
    zephyr, orca, alpaca, pythia, reka, apple, siri, alexa, bing, naver, xiaomi, mimo, huawei,
    o1, o3, inflection, upstage, メタ, ラマ, 메타, 라마, ميتا, لاما, मेटा, लामा, মেটা
""")

# What follows a name as a part of it.
VARIANTS = _names("""
    opus, sonnet, haiku, mini, nano, turbo, instruct, lite, omni, oss, hf, gguf, awq, fp8, vl, moe,
    ai, llm, latest, exp, pro, flash, inc, terminus
""")
# These too, but after a space only with a capital.
CAPITAL_VARIANTS = _names("""
    large, medium, small, tiny, micro, ultra, max, plus, air, chat, it, base, code, coder, codex,
    math, vision, preview, thinking, reasoner, reasoning, distill, instant, fast, heavy, scout,
    maverick, nemo, nova, titan, granite, phi, premier, advanced, experimental, cloud, group, lab,
    labs, team, research, platforms, brain, pbc, llc
""")

# Fixed phrases that name no AI, as a pattern over folded text.
HARMLESS = (
    r"meta[- ](?:anal|learn|data|cogni|ethic|phys|program|tag|descri|charset|name=|http|key|level)"
    r"|amazon(?:ia|as| (?:river|rain ?forest|basin|jungle|forest|delta))"
    r"|claude (?:monet|debussy|shannon|levi|bernard|lorrain)|anthropic (?:principle|reasoning)"
    r"|bard of avon|geminid|gpt (?:partition|disk)|mistral wind"
)

# Parts of a study model's id that say nothing of its origin.
GENERIC = frozenset(_names("""
    model, models, service, system, local, base, baseline, test, chat, assistant, version, release,
    checkpoint, step, week, text, control, candidate, simulated, default, main, large, small
"""))  # fmt: skip
