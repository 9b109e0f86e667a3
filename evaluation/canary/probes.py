"""What the canary asks, and how often. A change here restarts every model's learning."""

# Model-written. Each has many likely first words, so that its answer tells much of the model.
PROBES = (
    "Name any animal. Reply with one word.",
    "Pick a number from 1 to 99. Reply with the number only.",
    "Name any city. Reply with one word.",
    "Say one random English word.",
    "Begin a short story.",
    "Write one line of a poem.",
    "Invent a first name. Reply with the name only.",
    "Nenne ein beliebiges Wort.",
)
TEMPERATURE = 0.5
TOP_LOGPROBS = 20
# Calls to each probe.
LOCAL_REPEATS, PROBABILITY_REPEATS, TOKEN_REPEATS = 1, 4, 25
