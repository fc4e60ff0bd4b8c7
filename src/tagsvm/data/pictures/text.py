"""Words as vectors in the space of a picture feature."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.data.pictures import siglip2
from tagsvm.data.pictures.cache import RowCache, cache_key, library_versions
from tagsvm.data.pictures.catalogue import SIGLIP2, SIGLIP2_DIMENSIONS

TOKENS = 64  # the model was trained on texts padded to this length


def text_embedder(kind: str, threads: int = 1) -> "TextEmbedder | None":
    """For a feature's kind, or a computed feature's name. None if the feature has no text side."""
    return TextEmbedder(threads) if kind in (SIGLIP2, siglip2.KIND) else None


@dataclass(frozen=True)
class TextEmbedder:
    """The model takes sigmoid(logit_scale * cosine + logit_bias) as the chance that a caption fits."""

    threads: int
    logit_scale = 112.6689
    logit_bias = -16.771725

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors (texts, dimensions). They are cached, and the model is loaded only for new texts."""
        texts = [unicodedata.normalize("NFC", text).lower() for text in texts]
        distinct = list(dict.fromkeys(texts))
        cache = RowCache("text", siglip2.KIND, *library_versions(["sentencepiece"]))
        vectors = {distinct[position]: row for position, row in cache.read(map(cache_key, distinct))}
        if new := [text for text in distinct if text not in vectors]:
            for text, vector in zip(new, _embed(new, self.threads), strict=True):
                vectors[text] = vector
                cache.add(cache_key(text), vector)
            cache.save()
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, SIGLIP2_DIMENSIONS)


def _embed(texts: list[str], threads: int) -> list[np.ndarray]:
    from sentencepiece import SentencePieceProcessor

    from tagsvm.method.svm.threads import run_all
    from tagsvm.method.transformer.siglip import TextTower

    folder = siglip2.model_folder()
    tokenizer = SentencePieceProcessor(model_proto=(folder / siglip2.TOKENIZER).read_bytes())
    padded = []
    for text in texts:
        tokens = [*tokenizer.encode(text.encode("utf-8", "replace"))[: TOKENS - 1], tokenizer.eos_id()]
        padded.append(tokens + [tokenizer.pad_id()] * (TOKENS - len(tokens)))
    with siglip2.open_weights(folder) as weights:
        tower = TextTower(weights.get_tensor)
        # The vocabulary's table is half of the file, and a word needs few of its rows.
        table = weights.get_slice("text_model.embeddings.token_embedding.weight")
        rows = {token: table[token : token + 1] for token in set().union(*padded)}
    return run_all(lambda tokens: tower.embed(np.vstack([rows[token] for token in tokens])), padded, threads)
