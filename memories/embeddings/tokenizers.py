"""Tokenizers that convert a text, or a pair of texts, to the token ids of a local model."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class TokenEncoding(NamedTuple):
    ids: list[int]
    type_ids: list[int]


class JsonTokenizer:
    """A tokenizer loaded from a Hugging Face tokenizer.json file."""

    FILE_NAME = "tokenizer.json"

    def __init__(self, model_directory: Path, max_tokens: int) -> None:
        """Load the tokenizer from `model_directory`, with truncation at `max_tokens` and no padding."""
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(model_directory / self.FILE_NAME)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_tokens)
        self._tokenizer = tokenizer.compile()

    def encode(self, texts: Sequence[str]) -> TokenEncoding:
        """Encode one text, or a pair of texts, truncated to `max_tokens`."""
        encoding = self._tokenizer.encode(texts if len(texts) > 1 else texts[0])
        return TokenEncoding(encoding.ids, encoding.type_ids)

    def get_vocabulary(self) -> list[str]:
        """Return all tokens, ordered by token id."""
        ids = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)


class XlmTokenizer:
    """The XLM-R tokenizer, for single texts. Its tokenizer.json takes 280 MB and a second to load."""

    FILE_NAME = "sentencepiece.bpe.model"
    START_ID, END_ID, UNKNOWN_ID = 0, 2, 3

    def __init__(self, model_directory: Path, max_tokens: int) -> None:
        """Load the SentencePiece model from `model_directory`. `max_tokens` includes two special tokens."""
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_proto=(model_directory / self.FILE_NAME).read_bytes())
        self._max_piece_count = max_tokens - 2

    def encode(self, texts: Sequence[str]) -> TokenEncoding:
        """Encode the only item of `texts`, truncated to `max_tokens`."""
        [text] = texts
        # The model's ids are SentencePiece's plus one, except for the unknown token, which is 0 in
        # SentencePiece.
        piece_ids = (
            piece_id + 1 if piece_id else self.UNKNOWN_ID
            for piece_id in self._processor.encode(text)[: self._max_piece_count]
        )
        ids = [self.START_ID, *piece_ids, self.END_ID]
        return TokenEncoding(ids, [0] * len(ids))

    def get_vocabulary(self) -> list[str]:
        return self._processor.id_to_piece(list(range(self._processor.get_piece_size())))


Tokenizer = JsonTokenizer | XlmTokenizer
