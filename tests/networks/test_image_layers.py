"""The arguments, refusals and overridable methods of convolution, pooling, normalization, dropout and resizing."""

import pickle

import pytest
from networks.comparing import assert_same, assert_same_value, lines, names, on_both

import tensorkit
from tensorkit import nn
from tensorkit.nn import functional as F

EXPRESSIONS = """
    nn.ConvTranspose2d(1, 2, 3, 2, 1)(randn(1, 1, 3, 3), output_size=(1, 2, 6, 5))
    nn.ConvTranspose1d(1, 2, 3, 3, dilation=2)(randn(1, 3), [13])
    nn.MaxUnpool2d(2)(*F.max_pool2d(randn(1, 5, 5), 2, return_indices=True), output_size=(5, 5))
    F.adaptive_avg_pool2d(randn(1, 3, 3), (0, 2)), F.adaptive_max_pool2d(randn(1, 3, 3), 0, True)
    F.adaptive_max_pool1d(tensor([[1.0, 1.0, 1.0, nan, 0.0]]), 3, True)
    F.adaptive_avg_pool1d(tensor([[1.0, 1.0, 1.0, 2.0, nan]]), 3)
    F.interpolate(randn(1, 1, 4, 5), scale_factor=(1.1, 0.5), mode='bilinear')
    F.interpolate(randn(1, 1, 4, 5), (7, 3), mode='bicubic', align_corners=True)
    F.interpolate(tensor([[[[0, 255, 0, 100]]]]).byte(), (1, 8), mode='bicubic')
    F.pad(x, (-1, 2), 'circular'), nn.ZeroPad2d((1, 2))(x)
    F.rms_norm(torch.full((2,), 1e-3).half(), (2,)), F.rms_norm(torch.full((2,), 1e3).half(), (2,))
    [str(layer(x[None].half()).dtype) for layer in (nn.BatchNorm1d(2), nn.LayerNorm(3), nn.GroupNorm(1, 2))]
    F.dropout1d(x, inplace=True) is x, x, F.alpha_dropout(v, 0.2, True, True) is v, v, F.alpha_dropout(x, 1.0, True)
    isinstance(nn.ZeroPad2d(1), nn.ConstantPad2d), nn.Conv2d(1, 1, 1).transposed, nn.ConvTranspose1d(1, 1, 1).transposed
    [type(F.interpolate(w[None, None], 4, mode=m).grad_fn).__name__ for m in ('nearest', 'bicubic', 'area')]
    [type(y.grad_fn).__name__ for y in (F.group_norm(w, 1), F.pad(w, (1, 1), 'reflect'), F.max_pool2d(w[None], 2))]
"""


@pytest.mark.parametrize("expression", lines(EXPRESSIONS))
def test_value(expression):
    assert_same_value(expression)


# The code, and words that both libraries' messages have.
REFUSED = """
    nn.Conv2d(1, 1, 3, 2, 'same'); not supported for strided
    nn.Conv2d(1, 1, 3, padding='SAME'); Invalid padding string
    nn.Conv2d(2, 3, 1, groups=2); out_channels must be divisible by groups
    nn.ConvTranspose1d(2, 1, 3, 2)(x, [20]); valid sizes range from [7] to [8]
    nn.ConvTranspose1d(2, 1, 3, output_padding=1)(x); smaller than either stride or dilation
    F.fold(randn(8, 5), 3, 2); number of sliding blocks
    F.fold(randn(7, 4), 3, 2); divisible by the product of kernel_size
    F.max_unpool1d(x, x.long() + 9, 2); invalid max index
    F.max_unpool1d(x, x, 2); should be type int64
    F.max_unpool1d(x, x.long(), 2, output_size=[9]); invalid output_size
    F.pixel_shuffle(x[None], 2); divisible by the square
    F.pixel_unshuffle(x[None], 2); width to be divisible
    F.pad(v, (1, 1), 'reflect'); not supported for 1D input
    F.pad(x, (3, 1), 'reflect'); should be less than the corresponding input dimension
    F.interpolate(x[None], (2, 2)); same number of spatial dimensions
    F.interpolate(x[None], 2, mode='bilinear'); bilinear mode needs 4D input
    F.interpolate(x[None], 2, antialias=True); Anti-alias option
    F.interpolate(x[None], 2, recompute_scale_factor=True); not meaningful with an explicit size
    F.interpolate(x[None, None].long(), 2); not implemented for 'Long'
    F.batch_norm(x, v, v, training=True, eps=0.0); must be positive during training
    F.batch_norm(x.double(), v, v); mixed dtype
    F.instance_norm(x[..., None]); more than 1 spatial element
    F.rms_norm(x, (3,), v[:2]); same shape as normalized_shape
    nn.InstanceNorm1d(3, affine=True)(x); to match num_features
    F.dropout1d(v); Expected 2D or 3D input
    nn.Unflatten(1, 2); tuple of ints
"""


@pytest.mark.parametrize("case", lines(REFUSED))
def test_refusal(case):
    code, words = case.split("; ")

    def run(torch):
        with pytest.raises(Exception) as raised:
            eval(code, names(torch))
        assert words in str(raised.value)
        return raised.type

    ours, theirs = on_both(run)
    assert ours is theirs


@pytest.mark.parametrize(
    "call",
    lines("""
        F.interpolate(x, (3, 2), mode="bicubic", antialias=True)
        F.adaptive_avg_pool2d(x, (3, 2))
        F.adaptive_max_pool2d(x, (1, 2))
        F.max_unpool2d(*F.max_pool2d(x, 2, return_indices=True), 2, output_size=(2, 3))
        F.pixel_shuffle(x, 2)
        F.fold(x[0, :, 0], (2, 4), 2)
        F.group_norm(x, 2, x[0, :, 0, 0], x[0, :, 1, 1])
        F.instance_norm(x)
        F.batch_norm(x, None, None, training=True)
        F.conv_transpose2d(x, x.transpose(0, 1)[..., :1], output_padding=1, dilation=2)
    """),
)
def test_first_and_second_derivatives_of_one_channels_last_image(call):
    x = tensorkit.randn(1, 2, 3, 4, generator=tensorkit.Generator().manual_seed(0)).double()
    inputs = (x.permute(0, 3, 1, 2).requires_grad_(),)
    function = lambda x: eval(call, {"F": F, "x": x}).square().flatten().cumsum(0)[1::5]
    assert tensorkit.autograd.gradcheck(function, inputs)
    assert tensorkit.autograd.gradgradcheck(function, inputs)


def test_overridden_methods_are_called():
    def run(torch):
        calls = []

        class Doubled(torch.nn.Conv1d):
            def _conv_forward(self, input, weight, bias):
                return super()._conv_forward(input, weight * 2, None)

        class AnyShape(torch.nn.BatchNorm2d):
            def _check_input_dim(self, input):
                calls.append("check")

            def reset_running_stats(self):
                calls.append("reset")

        return Doubled(2, 2, 3, padding=1, padding_mode="reflect")(torch.randn(2, 4)), AnyShape(2)(torch.eye(2)), calls

    assert_same(*on_both(run))


@pytest.mark.parametrize("says_version", [False, True])
def test_batch_norm_needs_the_count_only_from_a_state_that_says_it_is_new(says_version):
    def run(torch):
        model = torch.nn.Sequential(torch.nn.BatchNorm1d(2))
        state = model.state_dict() if says_version else dict(model.state_dict())
        del state["0.num_batches_tracked"]
        model(torch.eye(2))
        return model.load_state_dict(state, strict=False).missing_keys, list(state), model.state_dict()

    assert_same(*on_both(run))


@pytest.mark.parametrize(
    ("layer", "added"),
    [
        (nn.Upsample(4), "recompute_scale_factor"),
        (nn.ZeroPad2d(1), "value"),
        (nn.AdaptiveMaxPool2d(1), "return_indices"),
        (nn.ConvTranspose2d(1, 1, 1), "transposed"),
    ],
)
def test_a_layer_that_was_pickled_before_it_had_an_attribute_still_works(layer, added):
    old, image = pickle.loads(pickle.dumps(layer)), tensorkit.rand(1, 1, 2, 2)
    del vars(old)[added]
    assert getattr(old, added) == getattr(layer, added)
    assert old(image).equal(layer(image))
