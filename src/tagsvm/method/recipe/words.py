"""What a feature's text side says of a concept."""

import numpy as np

from tagsvm.method.recipe.interface import Concepts, Pool


def name_vectors(pool: Pool, concepts: Concepts) -> dict[str, np.ndarray]:
    """The embeddings (concepts, dimensions) of the bare names, for each feature that has a text side."""
    names = [terms[0].replace("_", " ").lower() for terms in concepts.values()]
    return {name: one.embed_text(names) for name, one in pool.features.items() if one.embed_text}
