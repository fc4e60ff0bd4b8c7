import random

from nltk.corpus.reader.wordnet import WordNetCorpusReader

from tagsvm.data.lexicon import WordNet


class FullyIndexed(WordNet):
    _scan_satellites = getattr(WordNetCorpusReader, "_scan_satellites", None)
    _load_lemma_pos_offset_map = WordNetCorpusReader._load_lemma_pos_offset_map


def test_words_are_found_as_with_nltks_own_index(real_data):
    location = real_data / "nltk_data/corpora/wordnet.zip"
    ours, nltks = WordNet(location), FullyIndexed(location)
    words = random.Random(0).sample(sorted(nltks.all_lemma_names()), 100)
    for word in [*words, "geese", "Hot dog", "clouds", "sunny", "better", "'hood", "zyrian", "日本", "s", ""]:
        assert ours.related_words([word]) == nltks.related_words([word])
