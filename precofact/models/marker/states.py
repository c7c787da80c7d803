"""What the heads read of a sentence: some layers' states for its tokens, and the model's logits."""

from collections.abc import Iterator, Sequence

from torch import Tensor

from precofact.models.encoders import narrowing
from precofact.models.encoders.encoder import Encoder
from precofact.models.encoders.quantise import in_bf16
from precofact.models.encoders.tokens import Tokens
from precofact.models.marker.heads import layers_read
from precofact.schema import spec


def states_of(
    encoder: Encoder, inputs: Sequence[Tokens], settings: spec.Marker
) -> list[tuple[Tensor, Tensor]]:
    narrows = narrowing.can_narrow(encoder.model) and settings.max_tokens <= narrowing.MOST_TOKENS

    def read(batch: list[Tokens]) -> Iterator[tuple[Tensor, Tensor]]:
        model, padded = encoder.model, encoder.tokenizer.pad(batch, encoder.device)
        if narrows:
            # Only this pass pads nothing, so that bf16 rounds an input alike in any batch.
            with in_bf16(encoder.device, settings.bf16):
                states, logits = narrowing.narrowed_pass(model, batch, padded, settings.kept_share)
        else:
            output = model(**padded, output_hidden_states=True)
            layers, logits = output.hidden_states, output.logits
            states = [[layer[at, own.second] for layer in layers] for at, own in enumerate(batch)]
        for own, stock in zip(states, logits, strict=True):
            yield layers_read(own).float().cpu(), stock.float().cpu()

    return encoder.in_batches(inputs, read)
