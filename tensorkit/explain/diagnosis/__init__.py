"""Why a model does not learn. Each check is one file, which reads only the recorded run. checks.py lists them."""
