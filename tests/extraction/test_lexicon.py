"""Finding the word lists' phrases in text."""

from autoscrape.extraction.text.lexicon import load_lexicon


def test_a_phrase_that_ends_inside_a_word_hides_no_other():
    lexicon = load_lexicon()
    assert lexicon.concepts("Product no. 12") == ["sku"]
    assert "missing" in lexicon.concepts("Product not found")


def test_the_longest_phrase_wins():
    assert load_lexicon().concepts("not in stock") == ["sold_out"]
