"""PromotionView, which draws the facts of `tensorkit.explain.dtypes`."""
