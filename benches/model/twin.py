"""Rebuilds a model file's network for ONNX Runtime, with the same one-byte weights.

It uses the fused operators that ONNX Runtime's own transformer optimiser and quantiser emit.
"""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

_HEADER_BYTES = 32
_HEAD_WIDTH = 32
_SCORE_STEPS = 1024
_FUSED = "com.microsoft"


class Twin:
    def __init__(self, data: bytes) -> None:
        self._file = io.BytesIO(data[_HEADER_BYTES:])
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        *_, pieces = (self._file.read(self._take("<i4", 1)[0]).decode() for _ in range(4))
        texts = pieces.split("\n")
        scores = self._take("<i2", len(texts)) / _SCORE_STEPS
        named = [(text or f" {n}", scores[n]) for n, text in enumerate(texts)]
        self.tokenizer = Tokenizer(models.Unigram(named, 2, byte_fallback=False))
        self.tokenizer.normalizer = normalizers.Sequence(
            [normalizers.NFKC(), normalizers.Lowercase()]
        )
        self.tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        self.graph = self._build(len(texts))

    def _take(self, kind: str, *shape: int) -> NDArray[Any]:
        size = np.dtype(kind).itemsize * int(np.prod(shape))
        return np.frombuffer(self._file.read(size), kind).reshape(shape)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                self._constants.append(numpy_helper.from_array(each, f"c{len(self._constants)}"))
            names.append(each if isinstance(each, str) else self._constants[-1].name)
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _linear(self, state: str, inputs: int, outputs: int) -> str:
        blocks = self._take("u1", outputs // 16, inputs // 4, 16, 4)
        weights = (blocks.transpose(1, 3, 0, 2).reshape(inputs, outputs) ^ 128).view(np.int8)
        scales, biases = self._take("<f4", 2, outputs)
        return self._node(
            "DynamicQuantizeMatMul", state, weights, scales, "", biases, domain=_FUSED
        )

    def _norm(self, state: str, change: str, width: int) -> str:
        gains, biases = self._take("<f4", 2, width)
        return self._node("SkipLayerNormalization", state, change, gains, biases, domain=_FUSED)

    def _build(self, count: int) -> bytes:
        width, inner, depth, window = map(int, self._take("<i4", 4))
        packed = self._take("u1", count, width // 32, 1, 16)
        codes = np.concatenate([packed & 15, packed >> 4], 2).reshape(count, width)
        words = (codes - np.float32(7.5)) * self._take("<f4", count, 1)
        places = self._take("<f4", window, width) + self._take("<f4", 2, width)[0]
        found = self._node("Gather", words, "pieces"), self._node("Gather", places, "positions")
        state = self._norm(*found, width)
        heads = width // _HEAD_WIDTH
        for _ in range(depth):
            joined = self._linear(state, width, 3 * width)
            parts = [f"{joined}{part}" for part in "qkv"]
            self._nodes.append(helper.make_node("Split", [joined], parts, axis=2, num_outputs=3))
            mixed = self._node("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
            state = self._norm(state, self._linear(mixed, width, width), width)
            raised = self._node("Gelu", self._linear(state, width, inner), domain=_FUSED)
            state = self._norm(state, self._linear(raised, inner, width), width)
        pooled = self._node("ReduceMean", state, np.array([1]), keepdims=0)
        head = self._take("<f4", 3, width), self._take("<f4", 3)
        logits = self._node("Gemm", pooled, *head, transB=1)

        describe = helper.make_tensor_value_info
        inputs = [describe(name, TensorProto.INT64, [1, "n"]) for name in ("pieces", "positions")]
        outputs = [describe(logits, TensorProto.FLOAT, [1, 3])]
        graph = helper.make_graph(self._nodes, "twin", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()
        )
