"""SAX-VSM (Senin and Malinchik, 2013): growth or fall, from the shape of the last few levels."""

from collections import Counter
from itertools import groupby
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from models.base import Forecast, RealTimeData, Snapshot, categorise
from models.growth.base import HorizonModel
from models.growth.timeseries import latest, windows

Word = tuple[int, ...]
FLAT = 0.01


class VectorSpace(NamedTuple):
    classes: np.ndarray
    weights: dict[Word, np.ndarray]
    """Each word's tf-idf weight in each class, whose vector has unit length."""

    @classmethod
    def learn(cls, bags: list[list[Word]], labels: np.ndarray) -> Self:
        classes = np.unique(labels)
        tallies: list[Counter[Word]] = [Counter() for _ in classes]
        for bag, position in zip(bags, classes.searchsorted(labels), strict=True):
            tallies[position].update(bag)
        words = sorted(set().union(*tallies))
        counts = np.array([[tally[word] for tally in tallies] for word in words])
        rarity = 1 + np.log(len(classes) / (counts > 0).sum(axis=1, keepdims=True))
        weights = np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0) * rarity
        weights /= np.linalg.norm(weights, axis=0)
        return cls(classes, dict(zip(words, weights, strict=True)))

    def similarity(self, bag: list[Word]) -> np.ndarray:
        """Return a multiple of the cosine with each class; all zero if no word was seen before."""
        nothing = np.zeros(len(self.classes))
        return np.asarray(np.sum([self.weights.get(word, nothing) for word in bag], axis=0))


class SaxFit(NamedTuple):
    """What was learned for one number of periods ahead."""

    space: VectorSpace
    typical: dict[str, float]
    """The median log growth a period among each class's training cases."""
    counts: Counter[str]
    """How many training cases each class had."""

    def most_similar(self, bag: list[Word]) -> str:
        """Return the class whose words are most alike, as the published method does."""
        return self._best(self.space.similarity(bag))

    def likeliest(self, bag: list[Word]) -> str:
        """Return the class with the most similarity times frequency, so rare ones stay rare."""
        frequencies = [self.counts[name] for name in self.space.classes]
        return self._best(self.space.similarity(bag) * frequencies)

    def _best(self, scores: np.ndarray) -> str:
        """A shape that was never seen scores nothing, and gets the commonest class."""
        if scores.any():
            return str(self.space.classes[scores.argmax()])
        return str(self.counts.most_common(1)[0][0])


class SaxVsm(HorizonModel):
    """Classifies each coming period's growth by the shape of the latest levels."""

    band: float = Field(0.0, ge=0)
    """Growth within this many points of zero is `constant`."""
    length: int = Field(6, ge=2, le=40)
    """How many of the latest levels are classified."""
    window: int = Field(4, ge=2)
    """How many levels make one word."""
    word: int = Field(4, ge=1)
    """Letters in a word."""
    alphabet: int = Field(4, ge=2, le=26)
    """How many different letters there are."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if not self.word <= self.window <= self.length:
            raise ValueError("word must be at most window, and window at most length")
        return self

    def bags(self, levels: np.ndarray) -> list[list[Word]]:
        """Return the words of each row's sliding windows, without immediate repeats."""
        runs = np.lib.stride_tricks.sliding_window_view(levels, self.window, axis=1)
        spread = runs.std(axis=2, keepdims=True)
        runs = (runs - runs.mean(axis=2, keepdims=True)) / np.where(spread < FLAT, 1, spread)
        starts = np.linspace(0, self.window, self.word + 1).astype(int)
        means = np.add.reduceat(runs, starts[:-1], axis=2) / np.diff(starts)
        edges = [NormalDist().inv_cdf(i / self.alphabet) for i in range(1, self.alphabet)]
        letters = np.searchsorted(edges, means.round(12)).tolist()
        return [[word for word, _ in groupby(map(tuple, row))] for row in letters]

    def cases(self, runs: np.ndarray) -> tuple[list[list[Word]], np.ndarray, np.ndarray]:
        """Return the words that open each run of growth, the mean growth after, and its class."""
        after = runs[:, self.length - 1 :].mean(axis=1)
        labels = np.array([categorise(value, self.band) for value in self.target.in_unit(after)])
        return self.bags(_levels(runs[:, : self.length - 1])), after, labels

    def learn(self, runs: np.ndarray) -> SaxFit:
        self.require_history(len(runs))
        bags, after, labels = self.cases(runs)
        typical = {str(c): float(np.median(after[labels == c])) for c in np.unique(labels)}
        return SaxFit(VectorSpace.learn(bags, labels), typical, Counter(labels))

    def fit(self, past: RealTimeData) -> list[SaxFit]:
        growth = self.training_growth(past)
        shape = range(self.length - 1)
        fits = []
        for between in range(self.horizon):
            runs = windows(growth, self.length + between)
            fits.append(self.learn(runs[:, [*shape, -1]]))
        return fits

    def forecast(self, fit: list[SaxFit], known: Snapshot) -> list[Forecast]:
        growth = self.target.log_growth(known)
        [bag] = self.bags(_levels(latest(growth, self.length - 1)[None]))
        note = "The value is the typical rate of past cases in that category."
        path = [learned.typical[learned.likeliest(bag)] for learned in fit]
        return self.answers(growth, path, notes=(note,))


def _levels(growth: np.ndarray) -> np.ndarray:
    return np.asarray(100 * np.exp(np.pad(growth, ((0, 0), (1, 0))).cumsum(axis=1) / 100))
