"""DeviceView, which draws the facts of `tensorkit.explain.devices`."""
