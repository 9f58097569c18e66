"""Tokenizers of the local models."""

from memories.embeddings.bert import fetch_model_file
from memories.embeddings.embedders import DEFAULT_EMBEDDING_MODEL
from memories.embeddings.tokenizers import JsonTokenizer, XlmTokenizer

TEXTS = [
    "",
    "Order SO-88213, please!",
    "我对花生过敏。",
    " two\n\nlines\t",
    "ｆｕｌｌ ① 🧶 𠀀𠀁",
    "long " * 50,
]


def test_the_sentencepiece_tokenizer_matches_the_reference_json_tokenizer(local_model):
    tokenizer, reference = (
        tokenizer_class(fetch_model_file(DEFAULT_EMBEDDING_MODEL, tokenizer_class.FILE_NAME).parent, 32)
        for tokenizer_class in (XlmTokenizer, JsonTokenizer)
    )
    assert [tokenizer.encode([text]) for text in TEXTS] == [reference.encode([text]) for text in TEXTS]
