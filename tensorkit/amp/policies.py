"""Which dtype each function runs in under autocast. One that is not listed runs in the dtype of its inputs.

Products are quick in 16 bits and lose little by it. Losses, long sums and exponentials need float32.
"""

from __future__ import annotations

import enum


class Policy(enum.Enum):
    LOWER_PRECISION = enum.auto()
    FLOAT32 = enum.auto()
    WIDEST = enum.auto()  # of the inputs' dtypes
    REFUSED = enum.auto()


def _table(names: dict[Policy, str]) -> dict[str, Policy]:
    return {name: policy for policy, text in names.items() for name in text.split()}


_PRODUCTS = """
    addbmm addmm baddbmm bmm conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d einsum linear
    matmul mm prelu scaled_dot_product_attention vecdot
"""
_LOSSES = """
    binary_cross_entropy_with_logits cosine_embedding_loss cross_entropy hinge_embedding_loss huber_loss kl_div l1_loss
    margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss nll_loss poisson_nll_loss smooth_l1_loss
    soft_margin_loss triplet_margin_loss
"""

POLICIES = {
    "cpu": _table({
        Policy.LOWER_PRECISION: _PRODUCTS,
        Policy.FLOAT32: f"""{_LOSSES}
            adaptive_avg_pool3d adaptive_max_pool3d avg_pool3d binary_cross_entropy cdist cholesky ctc_loss eigh
            eigvalsh grid_sample inv inverse local_response_norm lstsq matrix_rank max_pool3d max_unpool2d max_unpool3d
            pad pinverse prod qr quantile solve svd svdvals trace
        """,
        Policy.WIDEST: "cat index_copy stack",
    }),
    # These follow PyTorch's manual, and have not been checked against PyTorch on a GPU.
    "cuda": _table({
        Policy.LOWER_PRECISION: f"{_PRODUCTS} addmv addr multi_dot mv",
        Policy.FLOAT32: f"""{_LOSSES}
            acos arccos arcsin asin cdist cosh cosine_similarity cumprod cumsum dist erfinv exp expm1 group_norm
            layer_norm log log10 log1p log2 log_softmax logsumexp matrix_norm norm normalize pdist pow prod reciprocal
            renorm rms_norm rsqrt sinh softmax softmin softplus sum tan vector_norm
        """,
        Policy.WIDEST: "addcdiv addcmul atan2 bilinear cross dot grid_sample index_put scatter_add tensordot vdot",
        Policy.REFUSED: "binary_cross_entropy",
    }),
}  # fmt: skip
