"""The mutants that are the same function as their solution, each under the reason why."""

# What the task says of its arguments, where a mutant is the same function only then.
ALLOWED = {
    "surprising_gradients.speeds": lambda km, hours: bool((hours >= 0).all()),
    "tour.forecast_error": lambda kelvin, measured: kelvin.shape[1] == 1,
}

EQUIVALENT = {
    "A square or an absolute value is the same for a - b and b - a.": {
        "debugging_a_training_run.update_ratio": ["return ((before - weight).norm() / before.norm()).item()"],
        "broadcasting.distances": ["return (stations - towns.unsqueeze(1)).abs()"],
        "broadcasting.average_miss": ["misses = paid - estimates"],
        "controlling_the_graph.train_best": ["loss = (y - x @ weights).abs().mean()"],
        "dtypes_and_promotion.count_changed": ["change = (before.float() - after.float()).abs()"],
        "fitting_a_line.mean_squared_error": ["return ((actual - predicted.squeeze(1)) ** 2).mean()"],
        "fitting_a_line.gather_gradient": ["((paid - rate * km) ** 2).backward()"],
        "fitting_a_line.fit_fall": ["loss = ((distance - a * t ** 2) ** 2).mean()"],
        "fitting_a_line.train": ["loss = ((y - x @ weights) ** 2).mean()"],
        "gradients_and_graphs.penalised_loss": ["misfit = ((receipts - rates * kms) ** 2).sum()"],
        "in_place_writes.total_loss": ["loss += ((paid - rate * km) ** 2).sum()"],
        "tour.slope": ["loss = ((paid - rate * km) ** 2).mean()"],
        "tour.forecast_error": ["return (measured - forecast[:, 0]).abs().mean()"],
    },
    "A factor or a power of 1 changes nothing.": {
        "gradients_and_graphs.rate_gradient": [
            "return km * (2 * error)",
            "return km / 1 * (2 * error)",
            "return km ** 1 * (2 * error)",
        ],
    },
    "The order of these dims, or of the claims, means nothing.": {
        "attention.scaled_scores": ["return q @ k.transpose(-1, -2) / math.sqrt(q.size(-1))"],
        "attention.split_heads": ["return x.view(B, T, n_head, C // n_head).transpose(2, 1)"],
        "attention.merge_heads": ["return y.transpose(2, 1).reshape(B, T, H * d)"],
        "attention.causal_attention": ["scores = q @ k.transpose(-1, -2) / math.sqrt(d)"],
        "broadcasting.level": ["return images - images.mean(dim=(2, 1), keepdim=True)"],
        "convolutions.convolve": ["return (windows * kernel).sum(dim=(3, 2))"],
        "convolutions.make_cnn": ["rows, columns = ((width - 2) // 2, (height - 2) // 2)"],
        "convolutions.max_pool": ["return windows.amax(dim=(3, 2))"],
        "indexing_and_shapes.prepare": ["upright = scans.transpose(3, 2)"],
        "operations.bills": ["return baskets @ prices.transpose(1, 0)"],
        "reading_old_pytorch.false_claims": [
            "return [3, 1, 4, 6, 8]",
            "return [1, 4, 3, 6, 8]",
            "return [1, 3, 6, 4, 8]",
            "return [1, 3, 4, 8, 6]",
        ],
    },
    "One axis can always be cut in two as a view.": {
        "attention.split_heads": ["return x.reshape(B, T, n_head, C // n_head).transpose(1, 2)"],
    },
    "Of two axes, axis 1 is the last.": {
        "a_tiny_gpt.top_k_probabilities": [
            "return (logits.masked_fill(logits < lowest_kept, -math.inf) / temperature).softmax(dim=1)"
        ],
    },
    "Every 1-d tensor can be viewed in another shape.": {
        "broadcasting.tint": ["return image * gains.view(3, 1, 1)"],
        "storage_and_strides.split_stereo": ["return samples.reshape(-1, 2).t()"],
    },
    "The other axis goes only if it has one element, and that broadcasts back.": {
        "broadcasting.average_miss": ["estimates = (trips @ rates).squeeze()"],
        "fitting_a_line.mean_squared_error": ["return ((predicted.squeeze() - actual) ** 2).mean()"],
    },
    "The task makes the two sizes equal.": {
        "the_memory_of_training.accumulated_step": [
            "for part, answers in zip(x.split(size), labels.split(size)):",
            "for part, answers in zip(x.split(size), labels.split(size), strict=False):",
            "(loss * len(part) / len(labels)).backward()",
        ],
        "attention.scaled_scores": ["return q @ k.transpose(-2, -1) / math.sqrt(k.size(-1))"],
        "attention.causal_attention": ["T, d = k.shape[-2:]", "T, d = v.shape[-2:]"],
        "debugging_a_training_run.make_batches": [
            "order = torch.randperm(len(labels))",
            "return list(zip(image_batches, label_batches))",
            "return list(zip(image_batches, label_batches, strict=False))",
        ],
        "embeddings_and_einsum.table_gradient": ["for t in range(len(output_grad)):"],
        "in_place_writes.total_loss": [
            "for day, paid in zip(days, receipts):",
            "for day, paid in zip(days, receipts, strict=False):",
            "buffer = np.zeros(len(receipts[0]), dtype=np.float32)",
            "buffer = np.zeros(len(days[-1]), dtype=np.float32)",
        ],
        "indexing_and_shapes.true_scores": ["return scores[torch.arange(len(scores)), labels]"],
        "names_objects_and_memory.team_totals": [
            "for points, team in zip(rounds, teams):",
            "for points, team in zip(rounds, teams, strict=False):",
            "totals = [torch.zeros_like(rounds[-1]) for _ in range(team_count)]",
        ],
        "operations.accuracy": ["return hits.sum() / len(scores)"],
        "reading_old_pytorch.train_and_test": ["model = torch.nn.Linear(test_x.size(1), 3)"],
        "sharing_with_numpy.collect": ["buffer = np.zeros_like(signal[-1])"],
        "training_a_network.cross_entropy": ["of_the_label = probabilities[torch.arange(len(logits)), labels]"],
    },
    "The only column is also the last.": {
        "tour.forecast_error": ["return (forecast[:, -1] - measured).abs().mean()"],
    },
    "The function made this tensor, and nothing needs its old values.": {
        "optimizers_and_learning_rates.adam_step": ["return (w - lr * m_hat / (v_hat.sqrt_() + 1e-08), m, v)"],
        "attention.causal_attention": ["return scores.masked_fill_(future, -math.inf).softmax(dim=-1) @ v"],
        "broadcasting.average_miss": ["return misses.abs_().mean()"],
        "in_place_writes.total_loss": ["loss = loss + ((rate * km - paid) ** 2).sum()"],
        "indexing_and_shapes.prepare": ["return upright.squeeze_(1)"],
        "on_to_pytorch.squash": ["y = y - 1", "y = y.tanh_()"],
        "surprising_gradients.soft_landing": [
            "return total.sqrt_()",
            "total.register_hook(lambda grad: grad.clamp_(max=limit))",
        ],
        "training_a_network.cross_entropy": ["return -of_the_label.log_().mean()"],
    },
    "Adding to a zero is the same as writing over it.": {
        "devices.black_border": ["window[1:-1, 1:-1] += 1"],
        "surprising_gradients.jacobian_row": ["weights[row] += 1"],
        "tensors.shares": ["result[party] += votes[party].item() / total"],
    },
    "These values are written over or left out before anything uses them.": {
        "in_place_writes.total_loss": ["buffer = np.ones(len(days[0]), dtype=np.float32)"],
        "sharing_with_numpy.collect": ["buffer = np.ones_like(signal[0])"],
        "surprising_gradients.smooth_ramp": ["curved = (1 + x.clamp(max=21).exp()).log()"],
        "surprising_gradients.speeds": ["safe = torch.where(hours > 0, hours, 2)"],
        "tensors.shares": ["result = torch.ones_like(votes, dtype=torch.float32)"],
    },
    "The next step makes a copy, so sharing before it cannot show.": {
        "dtypes_and_promotion.apply_weights": [
            "return torch.tensor(table).to(weights.dtype) @ weights",
            "return torch.as_tensor(table).to(weights.dtype) @ weights",
        ],
        "in_place_writes.total_loss": ["buffer = day"],
        "sharing_with_numpy.collect": ["buffer = row"],
        "sharing_with_numpy.to_rgb": ["return torch.tensor(photo).flip(2)", "return torch.as_tensor(photo).flip(2)"],
        "tour.forecast_error": ["forecast = torch.tensor(kelvin) - 273", "forecast = torch.as_tensor(kelvin) - 273"],
    },
    "The task takes a view and a copy alike.": {
        "on_to_pytorch.to_batch": [
            "images = torch.tensor(pixels / 255).float()",
            "images = torch.as_tensor(pixels / 255).float()",
            "return (images.to(device), torch.tensor(labels).to(device))",
            "return (images.to(device), torch.as_tensor(labels).to(device))",
        ],
    },
    "`as_tensor` shares an array as `from_numpy` does, and copies a number as `tensor` does.": {
        "in_place_writes.total_loss": ["loss = torch.as_tensor(0.0)"],
        "sharing_with_numpy.floor_column": ["torch.as_tensor(array)[:, 0].clamp_(min=0)"],
        "surprising_gradients.second_derivative": ["return torch.as_tensor(0.0)"],
    },
    "Either dtype holds these integers exactly, or the other operand promotes to one that does.": {
        "dtypes_and_promotion.brighten": [
            "return (image.float() + amount).clamp(0, 255).to(torch.uint8)",
            "return (image.double() + amount).clamp(0, 255).to(torch.uint8)",
        ],
        "dtypes_and_promotion.count_changed": [
            "change = (after - before.float()).abs()",
            "change = (after.float() - before).abs()",
            "change = (after.double() - before.float()).abs()",
            "change = (after.long() - before.float()).abs()",
            "change = (after.float() - before.double()).abs()",
            "change = (after.float() - before.long()).abs()",
        ],
        "reading_old_pytorch.as_floats": ["return image / 255", "return image.long() / 255"],
        "reading_old_pytorch.alarm_hours": [
            "votes = (smoke > 0.5) + (heat > 0.5).long() + (gas > 0.5).long()",
            "votes = (smoke > 0.5).float() + (heat > 0.5).long() + (gas > 0.5).long()",
            "votes = (smoke > 0.5).double() + (heat > 0.5).long() + (gas > 0.5).long()",
            "votes = (smoke > 0.5).long() + (heat > 0.5) + (gas > 0.5).long()",
            "votes = (smoke > 0.5).long() + (heat > 0.5).float() + (gas > 0.5).long()",
            "votes = (smoke > 0.5).long() + (heat > 0.5).double() + (gas > 0.5).long()",
            "votes = (smoke > 0.5).long() + (heat > 0.5).long() + (gas > 0.5)",
            "votes = (smoke > 0.5).long() + (heat > 0.5).long() + (gas > 0.5).float()",
            "votes = (smoke > 0.5).long() + (heat > 0.5).long() + (gas > 0.5).double()",
        ],
    },
    "They differ by no more than the rounding of float32.": {
        "in_place_writes.total_loss": [
            "buffer = np.zeros(len(days[0]))",
            "buffer = np.zeros(len(days[0]), dtype=np.float64)",
        ],
        "surprising_gradients.smooth_ramp": [
            "return torch.where(x >= 20, x, curved)",
            "return torch.where(x > 19, x, curved)",
        ],
        "training_a_network.accuracy": ["return (logits.argmax(dim=1) == labels).double().mean().item()"],
    },
    "A 0-d tensor and its number do the same here.": {
        "controlling_the_graph.train_best": ["if loss < lowest:"],
        "in_place_writes.total_loss": ["loss = 0.0"],
        "tensors.shares": ["total = sum(votes)", "result[party] = votes[party] / total"],
    },
    "No count is negative, no version goes down, and no time is negative.": {
        "build_it_yourself.gradient": ["if waiting_for[receiver] <= 0:"],
        "in_place_writes.writes_to": ["return x._version > before"],
        "surprising_gradients.speeds": [
            "safe = torch.where(hours != 0, hours, 1)",
            "return torch.where(hours != 0, km / safe, 0)",
        ],
    },
    "A reading at the limit is set to the value that it has.": {
        "views_and_copies.cap": ["readings[readings >= limit] = limit"],
    },
    "An alias has the same storage too.": {
        "names_objects_and_memory.relation": [
            "earlier: if a.untyped_storage().data_ptr() == b.untyped_storage().data_ptr(): (no. 2)",
        ],
    },
    "Neither line needs the other's result.": {
        "optimizers_and_learning_rates.adam_step": [
            "earlier: v = 0.999 * v + 0.001 * grad ** 2",
            "earlier: v_hat = v / (1 - 0.999 ** t)",
        ],
        "the_memory_of_training.evaluate": ["earlier: count += len(labels)"],
        "a_tiny_gpt.cached_attention": ["earlier: v = torch.cat([past_v, v], dim=2)"],
        "debugging_a_training_run.make_batches": ["earlier: label_batches = labels[order].split(batch_size)"],
        "initialization_and_normalization.batch_norm": ["earlier: variance = x.var(dim=0, correction=0)"],
        "initialization_and_normalization.layer_norm": [
            "earlier: variance = x.var(dim=-1, keepdim=True, correction=0)"
        ],
        "build_it_yourself.take": ["earlier: strides = (x.strides[0] * step, *x.strides[1:])"],
        "build_it_yourself.gradient": [
            "earlier: sums = {root: 1.0}",
            "earlier: ready = [root]",
            "earlier: waiting_for[receiver] -= 1",
        ],
        "controlling_the_graph.train_best": ["earlier: loss.backward()"],
        "evaluating_and_saving.restore": ["earlier: model.eval()"],
        "gradients_and_graphs.penalised_loss": ["earlier: penalty = (rates ** 2).sum()"],
        "tensors.shares": ["earlier: result = torch.zeros_like(votes, dtype=torch.float32)"],
    },
    "The line that enters or leaves `no_grad` gives the same result either way.": {
        "controlling_the_graph.train_best": ["indented: weights.grad = None", "earlier: with torch.no_grad():"],
        "evaluating_and_saving.evaluate": [
            "earlier: with torch.no_grad(): (no. 2)",
            "indented: model.train(was_training)",
        ],
        "evaluating_and_saving.fit": [
            "earlier: with torch.no_grad(): (no. 2)",
            "without with torch.no_grad():",
            "with torch.enable_grad():",
        ],
        "fitting_a_line.fit_fall": ["indented: a.grad = None", "earlier: with torch.no_grad():"],
        "fitting_a_line.train": ["indented: weights.grad.zero_()", "earlier: with torch.no_grad():"],
        "reading_old_pytorch.decay": ["indented: history.append(w[0].item())"],
        "reading_old_pytorch.train_and_test": ["indented: right = scores.argmax(1) == test_labels"],
    },
    "Only the last iteration's result is kept.": {
        "evaluating_and_saving.fit": ["dedented: with torch.no_grad():"],
        "reading_old_pytorch.train_and_test": ["indented: with torch.no_grad():"],
    },
    "No tensor equals `None`.": {
        "debugging_a_training_run.without_gradient": ["if parameter.grad == None or (parameter.grad == 0).all():"],
    },
    "The cosine of -x is that of x.": {
        "optimizers_and_learning_rates.warmup_cosine": [
            "progress = (warmup - t) / (total - warmup)",
            "progress = (t - warmup) / (warmup - total)",
        ],
    },
    "The larger of two numbers is the same in either order.": {
        "optimizers_and_learning_rates.clip": ["return [grad * max_norm / max(max_norm, norm) for grad in gradients]"],
        "the_memory_of_training.largest_batch": ["return max(0, (budget - fixed) // per_example)"],
    },
    "These are Python numbers: `+=` makes a new one, and 0 adds as 0.0 does.": {
        "the_memory_of_training.adam_bytes": ["total = total + copies * parameter.numel() * parameter.element_size()"],
        "the_memory_of_training.evaluate": [
            "total, count = (0, 0.0)",
            "total = total + torch.nn.functional.cross_entropy(model(x), labels, reduction='sum').item()",
            "count = count + len(labels)",
        ],
    },
    "The exercise's inputs are on the CPU, where new tensors are made by default.": {
        "a_tiny_gpt.embed": ["positions = torch.arange(idx.size(1))"],
    },
    "On the CPU, autocast's default dtype is bfloat16.": {
        "the_memory_of_training.infer": ["with torch.no_grad(), torch.autocast('cpu'):"],
    },
    "`item()` lets each graph go, with or without `no_grad`.": {
        "the_memory_of_training.evaluate": [
            "without with torch.no_grad():",
            "earlier: with torch.no_grad(): (no. 2)",
            "indented: return total / count",
            "with torch.enable_grad():",
        ],
    },
    "Plain SGD keeps nothing from one step to the next.": {
        "evaluating_and_saving.fit": ["earlier: for _ in range(epochs): (no. 2)"],
    },
    "The optimizer holds just the model's parameters.": {
        "the_memory_of_training.accumulated_step": ["model.zero_grad()"],
        "debugging_a_training_run.overfit": ["model.zero_grad()"],
        "training_a_network.train_step": ["model.zero_grad()"],
    },
    "`backward` then reads the enclosing function's `x`, which is the saved one.": {
        "build_it_yourself.softplus": ["without x, = ctx.saved_tensors"],
    },
    "tensorkit's `to` takes a dtype and a device in either order.": {
        "devices.prepare": ["return (images.to(torch.float32, device), labels.to(device))"],
        "devices.make_weights": ["return values.to(torch.float32, device).requires_grad_()"],
    },
}


def equivalents_of(exercise):
    return {mutant for exercises in EQUIVALENT.values() for mutant in exercises.get(exercise, ())}
