"""Lexeme extraction for keyword search."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.search.date_terms import extract_date_terms
from memories.text.lexemes import MAX_LEXEME_LENGTH, extract_lexemes, is_identifier


def test_chinese_text_yields_characters_and_bigrams():
    assert extract_lexemes("开发票") == ["开", "发", "票", "开发", "发票"]


@pytest.mark.parametrize(
    ("text", "variant"),
    [
        ("專用發票", "专用发票"),
        ("ＳＫＵ１２３", "sku123"),
        ("Returning the parcels", "returned parcel"),
        ("Ann’s order", "Ann order"),
        ("买了iPhone15", "买了 IPHONE15"),
    ],
)
def test_spelling_variants_yield_the_same_lexemes(text, variant):
    assert extract_lexemes(text) == extract_lexemes(variant)


def test_a_model_name_matches_with_or_without_its_hyphen():
    assert set(extract_lexemes("wh1000xm5")) < set(extract_lexemes("Sony WH-1000XM5"))


@pytest.mark.parametrize(
    ("lexeme", "expected"),
    [
        ("20250301778", True),
        ("so88213", True),
        ("wh1000xm5", True),
        ("2025", False),
        ("500ml", False),
        ("tea", False),
    ],
)
def test_identifiers_are_distinguished_from_words_and_quantities(lexeme, expected):
    assert is_identifier(lexeme) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What did I order in March 2025?", {"month:3", "year:2025"}),
        ("2024年十一月买的", {"month:11", "year:2024"}),
        ("on 2025-03-02", {"month:3", "year:2025"}),
        ("May I march on? 预算2000元", set()),
    ],
)
def test_date_terms_are_extracted_from_a_query(text, expected):
    assert extract_date_terms(text) == expected


@given(st.text())
def test_lexemes_are_non_empty_bounded_and_free_of_whitespace(text):
    for lexeme in extract_lexemes(text + "x" * 200):
        assert 0 < len(lexeme) <= MAX_LEXEME_LENGTH
        assert lexeme.split() == [lexeme]
