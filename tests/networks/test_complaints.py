"""What PyTorch refuses or warns of, tensorkit does too. Where people search for the words, they are PyTorch's."""

import pytest
from networks.comparing import assert_same, lines, names, on_both


def errors_of(code):
    def run(torch):
        with pytest.raises(Exception) as raised:
            eval(code, names(torch))
        return raised.value

    return on_both(run)


MIXED_DTYPES = """
    nn.Conv2d(1, 1, 1, bias=False)(x[None].double())
    nn.Conv2d(1, 1, 1).double()(x[None])
    nn.Conv1d(2, 1, 1)(x.double())
    nn.ConvTranspose2d(1, 1, 1)(x[None].double())
    F.conv1d(x.double(), x[None], v[:1].double())
    nn.Linear(3, 1)(x.double())
    nn.Linear(3, 1, bias=False)(x[None].double())
    F.linear(x, x, v[:2].double())
"""
CASTS = ["bool", "byte", "char", "int", "double"]  # PyTorch's names for the others depend on its compiler


@pytest.mark.parametrize("code", lines(MIXED_DTYPES) + [f"nn.Conv2d(1, 1, 1)(x[None].{cast}())" for cast in CASTS])
def test_mixed_dtypes_are_refused_in_pytorchs_words(code):
    ours, theirs = errors_of(code)
    assert type(ours) is type(theirs)
    assert str(ours).splitlines()[0] == str(theirs).split(", but got")[0]


# The code, and a word that our message must have.
REFUSED = """
    nn.Linear(2, 2, requires_grad=False); requires_grad
    nn.LayerNorm(2, elementwise_affine=False, epsilon=1); epsilon
    nn.Embedding(5, 5, _weight=x); Shape of weight
    nn.ConvTranspose2d(1, 1, 1, padding_mode='reflect'); reflect
    nn.Hardtanh(2, 1); max_val
    nn.init.calculate_gain('convex'); convex
    F.max_pool1d(x, 2, 0); stride
    F.avg_pool1d(x, 2, 0); stride
    F.adaptive_avg_pool2d(x[None, None], (1, 2, 3)); output_size
    F.adaptive_max_pool2d(x[None], -1); output_size
    F.batch_norm(x, None, v, training=True); running_mean
    data.DataLoader(range(3), None, drop_last=True); drop_last
    setattr(data.DataLoader(range(3)), 'batch_size', 2); batch_size
    data.WeightedRandomSampler([1.0], 0); num_samples
    data.WeightedRandomSampler([[1.0]], 1); 1d
    optim.lr_scheduler.LambdaLR(optim.SGD([w]), [abs, abs]); lr_lambda
"""


@pytest.mark.parametrize("case", lines(REFUSED))
def test_an_argument_that_cannot_be_honored_is_refused(case):
    code, word = case.split("; ")
    ours, theirs = errors_of(code)
    assert type(ours) is type(theirs)
    assert word in str(ours)


OLD_SPELLINGS = """
    constant(w, 2)
    eye(w)
    kaiming_normal(w, mode='fan_out')
    kaiming_uniform(w)
    normal(w, std=0.1)
    orthogonal(w)
    uniform(w, -1, 1)
    xavier_normal(w)
    xavier_uniform(w, gain=2)
"""


@pytest.mark.parametrize("call", lines(OLD_SPELLINGS))
def test_an_old_spelling_in_init_fills_and_warns_at_the_callers_line(call):
    def run(torch):
        scope = names(torch)
        with pytest.warns(FutureWarning) as caught:
            assert eval(f"nn.init.{call}", scope) is scope["w"]
        return scope["w"], [(str(each.message), each.filename) for each in caught]

    assert_same(*on_both(run))
