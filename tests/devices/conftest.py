from devices.gpus import gpu, simulated  # noqa: F401
