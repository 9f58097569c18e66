"""Downloads small BERT models, converts them to int8 CTranslate2, and runs them without PyTorch."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.embeddings.tokenizers import JsonTokenizer, Tokenizer

FloatArray = NDArray[np.float32]

# Texts of similar length are batched to minimize padding. Doubling this limit is 10% slower, because the
# allocator then returns the buffers to the operating system after every layer.
MAX_BATCH_TOKENS = 256
MAX_CHARACTERS_PER_TOKEN = 10
# The hub's HTTP client raises OverflowError on a timeout of more than 24 days, a value that is sometimes
# configured to disable the timeout.
MAX_HUB_TIMEOUT_SECONDS = 24 * 3600
INFERENCE_CONCURRENCY = min(os.cpu_count() or 1, 4)


class ModelInstallError(Exception):
    """A local model could not be downloaded or converted."""


class LocalBertModel:
    """A model identified by `source`, a Hugging Face name or a directory, and its cached conversion.

    `layers` selects a subset of the encoder layers; empty means all. Only `install` uses the network.
    """

    def __init__(
        self,
        source: str,
        cache_directory: Path,
        *,
        max_tokens: int,
        tokenizer_class: type[Tokenizer] = JsonTokenizer,
        layers: Sequence[int] = (),
    ) -> None:
        """Configure the model `source` and its path in `cache_directory`, without downloading or loading it."""
        self.source, self.layers = source, layers
        self.max_tokens, self.tokenizer_class = max_tokens, tokenizer_class
        name = "-".join([source.strip("/").replace("/", "--"), *map(str, layers), "int8"])
        self.directory = cache_directory / "models" / name
        self._encoder: BertEncoder | None = None
        self._has_printed_notice = False
        self._load_lock = threading.Lock()

    @property
    def is_installed(self) -> bool:
        """Return whether the converted model is on disk or already loaded."""
        return self._encoder is not None or self.directory.exists()

    def install(self) -> None:
        """Download and convert the model unless it is installed. Raise `ModelInstallError` on failure.

        A file lock serializes processes, and `directory` is created by an atomic rename.
        """
        from filelock import FileLock

        if self.is_installed:
            return
        staging_directory = Path(f"{self.directory}.partial")
        try:
            self.directory.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.directory}.lock"):
                if not self.is_installed:
                    if not self._has_printed_notice:  # without a network, this is retried every minute
                        print(f"Downloading the model {self.source} (first use only)…", file=sys.stderr)
                        self._has_printed_notice = True
                    shutil.rmtree(staging_directory, ignore_errors=True)
                    staging_directory.mkdir()
                    fetch_file = partial(fetch_model_file, self.source)
                    shutil.copyfile(
                        fetch_file(self.tokenizer_class.FILE_NAME),
                        staging_directory / self.tokenizer_class.FILE_NAME,
                    )
                    _convert_to_ctranslate2(
                        fetch_file("config.json"),
                        fetch_file("model.safetensors"),
                        self.layers,
                        output_directory=staging_directory,
                    )
                    staging_directory.rename(self.directory)
                    print(f"{self.source} is ready.", file=sys.stderr)
        except Exception as error:  # the hub, HTTP client, safetensors and I/O errors share no base class
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            raise ModelInstallError(f"The model {self.source} could not be installed ({cause}).") from error

    def load(self) -> BertEncoder:
        """Return the encoder of the installed model, loading it on the first call."""
        with self._load_lock:
            if self._encoder is None:
                self._encoder = BertEncoder(self.directory, self.tokenizer_class, max_tokens=self.max_tokens)
            return self._encoder


def fetch_model_file(source: str, name: str) -> Path:
    """Return the path of the file `name` of the model `source`, which is a directory or a Hugging Face name."""
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_HUB_TIMEOUT_SECONDS)
    return Path(source, name) if Path(source).is_dir() else Path(hf_hub_download(source, name))


def _convert_to_ctranslate2(
    config_file: Path, weights_file: Path, layers: Sequence[int], *, output_directory: Path
) -> None:
    """Write the `layers` of a BERT checkpoint (all if empty) to `output_directory` as an int8 model.

    The pooler and classifier weights go to head.npz. Raise `ValueError` unless it is BERT with GELU
    activation.
    """
    from ctranslate2 import specs
    from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
    from safetensors.numpy import load_file

    config = json.loads(config_file.read_text(encoding="utf-8"))
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(
            "expected model_type 'bert' and hidden_act 'gelu', "
            f"found {config.get('model_type')!r} and {config.get('hidden_act')!r}"
        )
    weights = {name.removeprefix("bert."): array for name, array in load_file(weights_file).items()}

    def set_linear_weights(target: Any, *names: str) -> None:
        target.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        target.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def set_layer_norm_weights(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    layers = layers or range(config["num_hidden_layers"])
    encoder = specs.TransformerEncoderSpec(
        len(layers),
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    set_layer_norm_weights(encoder.layernorm_embedding, "embeddings")
    for layer_index, layer in zip(layers, encoder.layer, strict=True):
        prefix = f"encoder.layer.{layer_index}"
        set_linear_weights(
            layer.self_attention.linear[0],
            *(f"{prefix}.attention.self.{projection}" for projection in ("query", "key", "value")),
        )
        set_linear_weights(layer.self_attention.linear[1], f"{prefix}.attention.output.dense")
        set_layer_norm_weights(layer.self_attention.layer_norm, f"{prefix}.attention.output")
        set_linear_weights(layer.ffn.linear_0, f"{prefix}.intermediate.dense")
        set_linear_weights(layer.ffn.linear_1, f"{prefix}.output.dense")
        set_layer_norm_weights(layer.ffn.layer_norm, f"{prefix}.output")

    spec = specs.TransformerEncoderModelSpec(encoder)
    # The input is token ids, so only the size of the vocabulary matters.
    spec.register_vocabulary([str(token) for token in range(config["vocab_size"])])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(output_directory))
    head = {name: array for name, array in weights.items() if name.startswith(("pooler.", "classifier."))}
    np.savez(output_directory / "head.npz", allow_pickle=False, **head)


class BertEncoder:
    """A loaded CTranslate2 encoder and its tokenizer. Thread-safe."""

    def __init__(self, model_directory: Path, tokenizer_class: type[Tokenizer], *, max_tokens: int) -> None:
        """Load the int8 model, tokenizer and head weights from `model_directory`.

        On a processor that supports AVX-512, default the process's `CT2_FORCE_CPU_ISA` to it.
        """
        import ctranslate2

        # CTranslate2 disables AVX-512 because it slowed early processors. From Ice Lake on it is 20% faster.
        if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
            os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
        # One thread per batch: on a model this small, synchronization outweighs intra-batch parallelism.
        self.encoder = ctranslate2.Encoder(
            str(model_directory), compute_type="int8", intra_threads=1, inter_threads=INFERENCE_CONCURRENCY
        )
        self._executor = ThreadPoolExecutor(INFERENCE_CONCURRENCY, thread_name_prefix="bert")
        self.tokenizer = tokenizer_class(model_directory, max_tokens)
        self.max_characters = max_tokens * MAX_CHARACTERS_PER_TOKEN
        self.head = dict(np.load(model_directory / "head.npz"))

    def encode_texts(
        self, inputs: Sequence[tuple[str, ...]], pool: Callable[[FloatArray], FloatArray]
    ) -> FloatArray:
        """Return one row for each text or text pair in `inputs`: `pool` applied to its last hidden states."""
        truncated_inputs = [[text[: self.max_characters] for text in texts] for texts in inputs]
        encodings = [self.tokenizer.encode(texts) for texts in truncated_inputs]
        lengths = [len(encoding.ids) for encoding in encodings]

        def encode_batch(batch: list[int]) -> dict[int, FloatArray]:
            output = self.encoder.forward_batch(
                [encodings[index].ids for index in batch],
                token_type_ids=[encodings[index].type_ids for index in batch],
            )
            padded = np.asarray(output.last_hidden_state)
            return {
                index: pool(states[: lengths[index]]).copy()
                for index, states in zip(batch, padded, strict=True)
            }

        batches = list(_batch_by_length(lengths))
        rows: dict[int, FloatArray] = {}
        results = (
            self._executor.map(encode_batch, batches) if len(batches) > 1 else map(encode_batch, batches)
        )
        for batch_rows in results:
            rows |= batch_rows
        return np.stack([rows[index] for index in range(len(inputs))])


def _batch_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield batches of indexes into `lengths`, shortest first, of up to `MAX_BATCH_TOKENS` after padding.

    A longer input forms a batch of its own.
    """
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > MAX_BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
