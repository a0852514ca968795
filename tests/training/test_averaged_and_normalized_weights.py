"""`optim.swa_utils`, `weight_norm` and `spectral_norm`, against PyTorch."""

import pytest
from networks.comparing import assert_same, lines, names, on_both
from oracle import assert_agrees


def train(model, optimizer, batch):
    optimizer.zero_grad()
    (model(batch).square().mean() + model(-batch).mean()).backward()
    optimizer.step()


@pytest.mark.parametrize(
    "options",
    ["", "use_buffers=True", "avg_fn=get_ema_avg_fn(0.7)", "multi_avg_fn=get_ema_multi_avg_fn(0.7), use_buffers=True"],
)
def test_an_averaged_model(options):
    def run(torch):
        nn, swa = torch.nn, torch.optim.swa_utils
        model = nn.Sequential(nn.Linear(3, 2), nn.BatchNorm1d(2))
        averaged = eval(f"AveragedModel(model, {options})", {**vars(swa), "model": model})
        optimizer, batches = torch.optim.SGD(model.parameters(), 0.1), torch.randn(4, 5, 3)
        for batch in batches:
            train(model, optimizer, batch)
            averaged.update_parameters(model)
        before = {name: each.clone() for name, each in averaged.state_dict().items()}
        swa.update_bn(batches, averaged.eval())
        return before, averaged.state_dict(), averaged(batches[0]), averaged.training, averaged.module[1].momentum

    assert_same(*on_both(run))


@pytest.mark.parametrize("arguments", [(0.01,), (0.01, 3, "linear"), ([0.5, 2.0], 4), (0.01, 0), (0.01, 1)], ids=str)
def test_swalr(arguments):
    def run(torch):
        optimizer = torch.optim.SGD([{"params": torch.ones(1)}, {"params": torch.ones(1), "lr": 0.3}], 1.0)
        schedule, rates = torch.optim.swa_utils.SWALR(optimizer, *arguments), []
        for _ in range(12):
            rates += schedule.get_last_lr()
            schedule.step()
        return torch.tensor(rates), sorted(schedule.state_dict())

    assert_same(*on_both(run))


@pytest.mark.parametrize(
    "case",
    lines("""
    weight_norm(nn.Linear(3, 2))
    weight_norm(nn.Linear(3, 2), dim=None)
    weight_norm(nn.Linear(3, 2), 'bias')
    weight_norm(nn.Conv1d(2, 4, 2), dim=1)
    spectral_norm(nn.Linear(3, 2))
    spectral_norm(nn.Conv1d(2, 4, 2), n_power_iterations=3)
    spectral_norm(nn.ConvTranspose1d(2, 4, 2))
    """),
)
def test_a_normalized_weight(case):
    def run(torch):
        layer, batch = eval(f"nn.utils.{case}", names(torch)), torch.randn(5, 2, 3)
        optimizer = torch.optim.SGD(layer.parameters(), 0.1)
        for _ in range(3):
            train(layer, optimizer, batch)
        seen = dict(layer.state_dict()), layer.eval()(batch)
        getattr(torch.nn.utils, f"remove_{case.partition('(')[0]}")(layer, "bias" if "bias" in case else "weight")
        return seen, layer.state_dict(), layer(batch)

    assert_same(*on_both(run))


@pytest.mark.parametrize(
    "code",
    lines("""
    torch.nn.utils.remove_spectral_norm(torch.nn.Linear(1, 1))
    torch.nn.utils.spectral_norm(torch.nn.Linear(1, 1), n_power_iterations=0)
    torch.nn.utils.spectral_norm(torch.nn.utils.spectral_norm(torch.nn.Linear(1, 1)))
    torch.nn.utils.spectral_norm(torch.nn.LazyLinear(1))
    torch.optim.swa_utils.get_ema_avg_fn(2)
    torch.optim.swa_utils.SWALR(torch.optim.SGD([u], 1), 0.1, anneal_strategy='step')
    """),
)
def test_bad_arguments_are_refused(code):
    assert_agrees(code)
