"""A language model's last-layer states for the tokens of a text."""

import math
from typing import Any

import numpy as np

from featurekit import Array, FeaturekitError, models
from featurekit_plugins.neural.batches import Batcher
from featurekit_plugins.neural.device import torch_device
from featurekit_plugins.neural.pretrained import LOCAL, load_network, loading

_USUAL_LIMIT = 512


class TextEncoder:
    def __init__(self, name: str, device: str, *, decoder: bool) -> None:
        from transformers import AutoTokenizer

        self._device = device
        self._network = load_network(name, device, decoder=decoder)
        if self._network.main_input_name != "input_ids":
            raise FeaturekitError(f"The model {name} does not read text. Choose one such as BERT or RoBERTa.")
        self._tokenizer = AutoTokenizer.from_pretrained(models.path(name), **LOCAL)
        # Without its files a tokenizer still loads, and takes every word for unknown.
        known = self._network.config.vocab_size
        if not known / 2 < len(self._tokenizer) <= known:
            raise FeaturekitError(
                f"The model {name} has {known} tokens and its tokenizer {len(self._tokenizer)}. "
                "Save the model's own tokenizer in its folder."
            )
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        real = np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._opening, self._closing = probe["input_ids"][: real[0]], probe["input_ids"][real[-1] + 1 :]
        self._room = _longest_input(self._network, self._tokenizer) - len(self._opening + self._closing)
        self.batcher = (
            Batcher(self._forward, limit=512, streams=8)
            if device == "cpu"
            else Batcher(self._forward, limit=32_768, padding=0.2)
        )

    def windows(self, text: str) -> list[Array]:
        """The text's tokens in as few windows as fit the model, of equal length, each with special tokens."""
        tokens = self._tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        ids = tokens["input_ids"]
        pieces = np.array_split(ids, math.ceil(len(ids) / self._room)) if ids else []
        return [np.array([*self._opening, *piece, *self._closing], np.int64) for piece in pieces]

    def _forward(self, windows: list[Array]) -> list[Array]:
        import torch

        lengths = np.array([len(window) for window in windows])
        real = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(real.shape, self._tokenizer.pad_token_id or 0, np.int64)
        ids[real] = np.concatenate(windows)
        mask = None if real.all() else torch.from_numpy(real).long().to(self._device)
        output = self._network(input_ids=torch.from_numpy(ids).to(self._device), attention_mask=mask)
        return [
            states[len(self._opening) : length - len(self._closing)]
            for states, length in zip(output[0].cpu().numpy(), lengths, strict=True)
        ]


@models.loader
def text_encoder(name: str, device: str, *, decoder: bool) -> TextEncoder:
    with loading():
        return TextEncoder(name, torch_device(device), decoder=decoder)


def _longest_input(network: Any, tokenizer: Any) -> int:
    positions = getattr(network.config, "max_position_embeddings", 0)
    # RoBERTa numbers its positions from just past the padding index.
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1
    # A tokenizer that states no limit gives 1e30.
    stated = [limit for limit in (positions, tokenizer.model_max_length) if 0 < limit < 1e9]
    return int(min(stated, default=_USUAL_LIMIT))
