"""Tensors from the columns of a pandas table."""

import pytest

import tensorkit as torch

pandas = pytest.importorskip("pandas")

TABLE = pandas.DataFrame({"count": [1, 2], "price": [0.5, 2.0], "sold": [True, False]})


@pytest.mark.parametrize(
    ("name", "dtype"), [("count", torch.int64), ("price", torch.float64), ("sold", torch.bool)], ids=str
)
def test_a_column_keeps_its_dtype_unless_another_is_asked_for(name, dtype):
    for made in torch.tensor(TABLE[name]), torch.as_tensor(TABLE[name]), torch.tensor([TABLE[name]])[0]:
        assert (made.dtype, made.tolist()) == (dtype, TABLE[name].tolist())
    assert torch.FloatTensor(TABLE[name]).dtype is torch.float32


@pytest.mark.parametrize("data", [TABLE, TABLE["price"][1:]], ids=["table", "later rows"])
def test_labels_without_a_0_are_refused(data):
    with pytest.raises(ValueError, match=r"could not determine the shape of object type '\w+'\n.*to_numpy"):
        torch.tensor(data)


def test_a_table_with_numbered_columns_is_not_read_sideways():
    with pytest.raises(TypeError, match="not a sequence"):
        torch.tensor(pandas.DataFrame([[1, 2], [3, 4]]))
