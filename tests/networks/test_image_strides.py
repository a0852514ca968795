"""Layers give PyTorch's values and strides, forward and backward, however their input lies in memory."""

import pytest
from networks.comparing import assert_same, lines, names, on_both

import tensorkit
from tensorkit.devices import registry


def channels_last(tensor):
    return tensor.movedim(1, -1).contiguous().movedim(-1, 1)


def with_gaps(tensor, arrange):
    return arrange(tensor.repeat_interleave(2, -1))[..., ::2]


LAYOUTS = {
    "contiguous": lambda x: x,
    "channels last": channels_last,
    "sliced": lambda x: with_gaps(x, lambda wide: wide),
    "sliced channels last": lambda x: with_gaps(x, channels_last),
    "transposed": lambda x: x.mT.contiguous().mT,
    "batch last": lambda x: x.movedim(0, -1).contiguous().movedim(-1, 0),
}

# By the shape of their input. `last(layer)` makes a layer's weight channels-last.
LAYERS = {
    (2, 4, 6): """
        Conv1d(4, 6, 3, 2, 1, groups=2)
        last(Conv1d(4, 3, 2))
        Conv1d(4, 3, 4, padding='same', padding_mode='circular')
        ConvTranspose1d(4, 2, 3, 2, 1, 1)
        last(ConvTranspose1d(4, 2, 3))
        Conv2d(2, 3, 2)
        MaxPool1d(3, 2, 1, return_indices=True)
        MaxPool1d(2)
        MaxPool2d(2)
        AvgPool1d(3, 2, 1, True, False)
        AdaptiveAvgPool1d(4)
        AdaptiveAvgPool1d(1)
        AdaptiveMaxPool1d(4, True)
        AdaptiveAvgPool2d(3)
        Unpooled(MaxPool1d(2, return_indices=True), MaxUnpool1d(2))
        BatchNorm1d(4)
        BatchNorm1d(4).eval()
        InstanceNorm1d(4, affine=True)
        InstanceNorm2d(2)
        GroupNorm(2, 4)
        RMSNorm((4, 6), 1e-3)
        LocalResponseNorm(3)
        Dropout1d()
        ConstantPad1d((2, -1), 3.0)
        ZeroPad1d(1)
        ReflectionPad1d((3, -1))
        ReplicationPad1d(2)
        CircularPad1d((2, 1))
        ReflectionPad2d(1)
        Upsample(9)
        Upsample(scale_factor=1.7, mode='linear')
        Upsample(4, mode='area')
        Fold((3, 4), 2)
        Unfold(2)
    """,
    (2, 4, 6, 4): """
        Conv2d(4, 3, 3)
        Conv2d(4, 4, 2, padding='same', groups=4)
        Conv2d(4, 2, 3, padding=1, padding_mode='reflect')
        last(Conv2d(4, 3, 3, 2, 2, 2))
        ConvTranspose2d(4, 2, 3, 2, 1, 1)
        last(ConvTranspose2d(4, 2, 2, output_padding=1, dilation=2))
        MaxPool2d(3, 2, 1, return_indices=True, ceil_mode=True)
        MaxPool2d(2)
        AvgPool2d(3, 2, 1, divisor_override=2)
        AdaptiveAvgPool2d(1)
        AdaptiveAvgPool2d(2)
        AdaptiveAvgPool2d((4, None))
        AdaptiveMaxPool2d((4, 3), True)
        Unpooled(MaxPool2d(2, return_indices=True), MaxUnpool2d(2))
        BatchNorm2d(4)
        BatchNorm2d(4).eval()
        InstanceNorm2d(4, affine=True, track_running_stats=True)
        InstanceNorm2d(4, track_running_stats=True).eval()
        GroupNorm(2, 4)
        LayerNorm((6, 4))
        RMSNorm(4)
        LocalResponseNorm(2, 0.5)
        Dropout()
        Dropout().eval()
        Dropout2d()
        Dropout3d()
        AlphaDropout(0.3)
        FeatureAlphaDropout()
        ZeroPad2d(1)
        ConstantPad2d((-1, 0, 0, -2), 3.0)
        ReflectionPad2d((1, 2, 3, 0))
        ReplicationPad2d(2)
        CircularPad2d(1)
        Upsample(scale_factor=2)
        Upsample((7, 3), mode='nearest-exact')
        Upsample(scale_factor=1.3, mode='bilinear', recompute_scale_factor=True)
        Upsample(7, mode='bicubic')
        UpsamplingBilinear2d(5)
        UpsamplingNearest2d(5)
        Resized((4, 7), mode='bilinear', antialias=True)
        Resized(3, mode='bicubic', antialias=True)
        Resized((4, 5), mode='lanczos', antialias=True)
        PixelShuffle(2)
        PixelUnshuffle(2)
        Unfold(2, 1, 1, 2)
        Flatten()
    """,
    (2, 2, 3, 4, 4): """
        Conv3d(2, 3, 2)
        ConvTranspose3d(2, 3, 2, 2)
        MaxPool3d(2, 1, return_indices=True)
        AvgPool3d(3, 2, 1, count_include_pad=False)
        AdaptiveAvgPool3d((2, 3, None))
        AdaptiveMaxPool3d(2, True)
        Unpooled(MaxPool3d(2, return_indices=True), MaxUnpool3d(2))
        BatchNorm3d(2)
        InstanceNorm3d(2)
        GroupNorm(1, 2)
        Dropout3d()
        Upsample(5, mode='trilinear')
    """,
}
CASES = [pytest.param(layer, shape, id=f"{layer}-{len(shape)}D") for shape in LAYERS for layer in lines(LAYERS[shape])]


def make(torch, code):
    nn = torch.nn

    def last(layer):
        layer.weight.data = channels_last(layer.weight.data)
        return layer

    class Unpooled(nn.Sequential):
        def forward(self, input):
            return self[1](*self[0](input))

    class Resized(nn.Module):
        def __init__(self, size, **options):
            super().__init__()
            self.forward = lambda input: nn.functional.interpolate(input, size, **options)

    layers = {name: getattr(nn, name) for name in dir(nn)}
    return eval(code, {**names(torch), **layers, "last": last, "Unpooled": Unpooled, "Resized": Resized})


def results_and_gradients(torch, layer, input, upstream_layout):
    with torch.no_grad():
        unrecorded = layer(input)
    results = layer(input.requires_grad_())
    if not isinstance(results, tuple):
        unrecorded, results = (unrecorded,), (results,)
    upstream = torch.arange(results[0].numel()).sin().view(results[0].shape).to(input)
    gradients = torch.autograd.grad(results[0], [input, *layer.parameters()], upstream_layout(upstream))
    return [*unrecorded, *results, *gradients, *[each.clone() for each in layer.buffers()]]


@pytest.mark.parametrize(("code", "shape"), CASES)
def test_values_and_strides(code, shape):
    def run(torch):
        layer, values, strides = make(torch, code), {}, {}
        for number, (name, arrange) in enumerate(LAYOUTS.items()):
            upstream_layout = channels_last if number % 3 == 0 else LAYOUTS["contiguous"]
            values[name] = results_and_gradients(torch, layer, arrange(torch.randn(shape)), upstream_layout)
            strides[name] = [each.stride() for each in values[name]]
        return values, strides, repr(layer), list(layer.state_dict())

    ours, theirs = on_both(run)
    assert ours[1:] == theirs[1:]
    assert_same(ours[0], theirs[0])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("code", "shape"), [each for each in CASES if "Dropout" not in each.id])
def test_the_gpu_gives_the_same(code, shape, monkeypatch):
    def run(device):
        tensorkit.manual_seed(0)
        layer, input = make(tensorkit, code).to(device), channels_last(tensorkit.randn(shape)).to(device)
        found = results_and_gradients(tensorkit, layer, input, channels_last)
        return found, [each.stride() for each in found]

    monkeypatch.setattr(registry, "simulating", True)
    assert_same(run("cuda"), run("cpu"))
