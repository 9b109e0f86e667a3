"""Simulated answers of a model whose accuracy and wording a test or benchmark decides."""

import numpy as np

WORDS = np.array([f"word{n}" for n in range(400)])


class Answerer:
    """Each prompt has its own difficulty and vocabulary. Every answer is drawn afresh."""

    def __init__(self, seed, prompts):
        self.random = np.random.default_rng(seed)
        self.ease = self.random.beta(4, 1, prompts)  # 80% on average
        self.vocabulary = self.random.choice(WORDS, (prompts, 40))

    def passes(self, rate=0.8):
        return (self.random.random(len(self.ease)) < self.ease * rate / 0.8).astype(float)

    def texts(self, opening=""):
        lengths = self.random.integers(10, 40, len(self.ease))
        return [
            opening + " ".join(self.random.choice(words, length))
            for words, length in zip(self.vocabulary, lengths, strict=True)
        ]
