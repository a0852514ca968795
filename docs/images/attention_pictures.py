"""The pictures of AttentionView."""

SETUP = """
import tensorkit as torch
from tensorkit import nn
from tensorkit_widgets import AttentionView

torch.manual_seed(0)
layer = nn.TransformerEncoderLayer(16, 4, 32, batch_first=True)
encoder = nn.TransformerEncoder(layer, 2).eval()
future = nn.Transformer.generate_square_subsequent_mask(6)
x, tokens = 2 * torch.randn(1, 6, 16), "the cat sat on the mat"
"""

PICTURES = {
    "attention/maps": ("AttentionView(encoder, x, mask=future, tokens=tokens)", None),
    "attention/steps": ('AttentionView(encoder, x, mask=future, tokens=tokens, step="weighted sum")', None),
}
