"""A Hugging Face encoder, fine-tuned to tell reverted edits by their title and their change."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kbquality.errors import KbqError
from kbquality.progress import Progress
from kbquality.risk.arrays import Numbers, Rows

DEFAULT = "google-bert/bert-base-multilingual-cased"
ENCODER_SCORE = {"language_model": "the language model finds the change suspect"}

_TOKENS, _BATCH, _EPOCHS, _RATE = 96, 16, 2, 4e-5
_SIDE_CHARACTERS = 160  # so that a long removal leaves room for what was added
_BATCHES_SORTED = 8


class Encoder:
    def __init__(self, source: str | Path, seed: int = 0) -> None:
        """`source` is a name on the hub or a folder. Neither can bring code."""
        try:
            import torch
            import transformers
        except ImportError:
            raise KbqError(
                "The language model needs an extra. Install kbquality again, with [language] after its path."
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.manual_seed(seed)
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            self._network: Any = transformers.AutoModelForSequenceClassification.from_pretrained(
                source,
                num_labels=1,
                ignore_mismatched_sizes=True,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
            )
        except (OSError, ValueError) as error:
            raise KbqError(
                f"The encoder {source} cannot be loaded. Name one on Hugging Face, or a folder with its "
                f"tokenizer and safetensors weights. ({str(error).splitlines()[0]})"
            ) from None
        self._network.to(
            torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
        )

    def learn(self, edits: pd.DataFrame, labels: Numbers, seed: int, progress: Progress) -> None:
        import torch

        pairs, chance = _pairs(edits), np.random.default_rng(seed)
        # Texts of like length share a batch, which saves padding.
        batches = [
            batch
            for _ in range(_EPOCHS)
            for rows in _split(chance.permutation(len(pairs)), _BATCH * _BATCHES_SORTED)
            for batch in _by_length(pairs, rows)
        ]
        optimiser = torch.optim.AdamW(self._network.parameters(), lr=_RATE, fused=True)
        warm_up = math.ceil(len(batches) / 10)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
        )
        progress.stage(f"Fine-tuning the language model on the {self._network.device.type}", len(batches))
        self._network.train()
        for rows in (batches[each] for each in chance.permutation(len(batches))):
            wanted = torch.tensor(labels[rows], dtype=torch.float32, device=self._network.device)
            loss: Any = torch.nn.functional.binary_cross_entropy_with_logits(
                self._logits(pairs, rows), wanted
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress.advance(1)

    def scores(self, edits: pd.DataFrame) -> Numbers:
        import torch

        pairs = _pairs(edits)
        scores = np.full(len(pairs), np.nan)
        self._network.eval()
        with torch.inference_mode():
            for rows in _by_length(pairs, np.flatnonzero(has_text(edits))):
                scores[rows] = self._logits(pairs, rows).cpu().numpy()
        return scores

    def save(self, folder: Path) -> None:
        self._tokenizer.save_pretrained(folder)
        self._network.save_pretrained(folder)

    def _logits(self, pairs: list[tuple[str, str]], rows: Rows) -> Any:
        tokens = self._tokenizer(
            [pairs[row] for row in rows],
            truncation=True,
            max_length=_TOKENS,
            padding=True,
            return_tensors="pt",
        )
        return self._network(**tokens.to(self._network.device)).logits[:, 0]


def has_text(edits: pd.DataFrame) -> Numbers:
    return np.array([bool(change) for _, change in _pairs(edits)], bool)


def _pairs(edits: pd.DataFrame) -> list[tuple[str, str]]:
    removed, added = (
        edits[f"{side}_in_words"].astype(str).fillna(edits[side]).fillna("").str[:_SIDE_CHARACTERS]
        for side in ("removed", "added")
    )
    changes = ("- " + removed + " ").where(removed != "", "") + ("+ " + added).where(added != "", "")
    return list(zip(edits["title"].fillna(""), changes, strict=True))


def _split(rows: Rows, size: int) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _by_length(pairs: list[tuple[str, str]], rows: Rows) -> list[Rows]:
    return _split(rows[np.argsort([len(pairs[row][1]) for row in rows], kind="stable")], _BATCH)
